"""Prints a function @f that is too long to keep as a file, with CASE lines worked out here.

`live N` keeps N values live across a loop. `far N` puts N instructions inside a branch in a loop.
"""

import sys

MASK = 2**32 - 1
CASES = [(1, 1), (6, 2), (0xDEADBEEF, 3), (12345, 4)]
LOOP_END = """  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, %turns
  br i1 %again, label %loop, label %done
done:"""


def live(count: int) -> None:
    for x, turns in CASES:
        values = [x * (2 * index + 3) & MASK for index in range(count)]
        for _ in range(turns):
            values = [(value * 3 ^ values[index - 1]) & MASK for index, value in enumerate(values)]
        total = 0
        for value in values:
            total = (total * 5 + value) & MASK
        print(f"; CASE: {x}, {turns} -> {total}")
    print("define i32 @f(i32 %x, i32 %turns) {\nentry:")
    for index in range(count):
        print(f"  %first{index} = mul i32 %x, {2 * index + 3}")
    print("  br label %loop\nloop:\n  %turn = phi i32 [0, %entry], [%next, %loop]")
    for index in range(count):
        print(f"  %old{index} = phi i32 [%first{index}, %entry], [%new{index}, %loop]")
    for index in range(count):
        print(f"  %triple{index} = mul i32 %old{index}, 3")
        print(f"  %new{index} = xor i32 %triple{index}, %old{(index - 1) % count}")
    print(f"{LOOP_END}\n  %total0 = add i32 0, 0")
    for index in range(count):
        print(f"  %scaled{index} = mul i32 %total{index}, 5")
        print(f"  %total{index + 1} = add i32 %scaled{index}, %new{index}")
    print(f"  ret i32 %total{count}\n}}")


def far(count: int) -> None:
    steps = [(100003 + 2 * step, 70001 + step) for step in range(count // 2)]
    for x, turns in CASES:
        value = x
        for _ in range(1, turns, 2):
            for factor, mask in steps:
                value = (value * factor ^ mask) & MASK
        print(f"; CASE: {x}, {turns} -> {value}")
    print("""define i32 @f(i32 %x, i32 %turns) {
entry:
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %latch]
  %value0 = phi i32 [%x, %entry], [%result, %latch]
  %odd = trunc i32 %turn to i1
  br i1 %odd, label %long, label %latch
long:""")
    for step, (factor, mask) in enumerate(steps):
        print(f"  %product{step} = mul i32 %value{step}, {factor}")
        print(f"  %value{step + 1} = xor i32 %product{step}, {mask}")
    print("  br label %latch\nlatch:")
    print(f"  %result = phi i32 [%value0, %loop], [%value{len(steps)}, %long]")
    print(f"{LOOP_END}\n  ret i32 %result\n}}")


{"live": live, "far": far}[sys.argv[1]](int(sys.argv[2]))
