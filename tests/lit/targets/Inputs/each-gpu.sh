set -e
all="tahiti tonga,-flat-for-global gfx803 gfx900 gfx90a gfx942 gfx1030 gfx1030,+wavefrontsize64
  gfx1100 gfx1100,+wavefrontsize64 gfx1201 gfx1201,+wavefrontsize64"
for gpu in ${GPUS:-$all}; do
  echo "on $gpu"
  "$@" -mcpu=$(echo "$gpu" | sed 's/,/ -mattr=/')
done
