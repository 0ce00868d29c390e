set -e
for flags in tahiti "tonga -mattr=-flat-for-global" gfx803 gfx900 gfx1030 \
    "gfx1030 -mattr=+wavefrontsize64" gfx1100; do
  echo "on $flags"
  "$@" -mcpu=$flags
done
