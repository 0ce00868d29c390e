# emulate.sh SOURCE TEMPORARY FAULT FLAG...: the flags come after defaults, and so replace them.
source=$1 temporary=$2 fault=$3
shift 3
llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -I "$(dirname "$0")" \
  --defsym "$fault=1" "$source" -o "$temporary.o" &&
  ld.lld -shared "$temporary.o" -o "$temporary.hsaco" &&
  exec lathe run "$temporary.hsaco" --grid 4 --group 4 "$@" 2>&1
