# emulate.sh SOURCE TEMPORARY FAULT FLAG...: the flags come after defaults, and so replace them.
# $CPU and $WAVE choose another GPU than gfx1100, and wave64.
source=$1 temporary=$2 fault=$3
shift 3
llvm-mc -triple=amdgcn-amd-amdhsa -mcpu="${CPU:-gfx1100}" -mattr="+wavefrontsize${WAVE:-32}" \
  -filetype=obj -I "$(dirname "$0")" --defsym "WAVE=${WAVE:-32}" --defsym "$fault=1" \
  "$source" -o "$temporary.o" &&
  ld.lld -shared "$temporary.o" -o "$temporary.hsaco" &&
  exec lathe run "$temporary.hsaco" --grid 4 --group 4 "$@" 2>&1
