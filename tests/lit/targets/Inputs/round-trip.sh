# round-trip.sh INPUT TEMPORARY TRIPLE CPU: llvm-mc makes the object of lathe's assembly that lathe
# writes itself.
set -e
lathe compile "$1" -mtriple="$3" -mcpu="$4" -o "$2.own.o"
lathe compile "$1" -mtriple="$3" -mcpu="$4" | llvm-mc -triple="$3" -mcpu="$4" -filetype=obj -o "$2.mc.o"
for maker in own mc; do
  llvm-readelf -x .text -x .rodata -x .AMDGPU.config -x .note - < "$2.$maker.o" > "$2.$maker" 2> /dev/null
  llvm-readelf -hr - < "$2.$maker.o" | grep -o 'ABI.*\|Flags.*\|R_AMDGPU.*' >> "$2.$maker"
done
diff "$2.own" "$2.mc"
