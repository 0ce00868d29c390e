"""Kernels that grow in one direction. Each function gives about `size` instructions."""

from collections.abc import Callable, Iterable, Iterator

Shape = Callable[[int], str]


def kernel(body: Iterable[str], name: str = "k") -> str:
    """The body gets a varying i32 %v0 and the pointers %in and %out."""
    return "\n".join([
        f"define amdgpu_kernel void @{name}(ptr addrspace(1) %base, ptr addrspace(1) %to) {{",
        "entry:",
        "%item = call i32 @llvm.amdgcn.workitem.id.x()",
        "%in = getelementptr i32, ptr addrspace(1) %base, i32 %item",
        "%out = getelementptr i32, ptr addrspace(1) %to, i32 %item",
        "%v0 = load i32, ptr addrspace(1) %in",
        *body,
        "ret void",
        "}\n",
    ])


def store(value: str) -> str:
    return f"store i32 {value}, ptr addrspace(1) %out"


def chain(steps: int) -> Iterator[str]:
    for i in range(steps):
        yield f"%m{i} = mul i32 %v{i}, {2 * i + 3}"
        yield f"%v{i + 1} = xor i32 %m{i}, %item"
    yield store(f"%v{steps}")


def one_long_chain(size: int) -> str:
    return kernel(chain(size // 2))


def many_live_values(size: int) -> str:
    """A tenth of the instructions: more would not fit in a work-item's scratch."""
    values = range(size // 10)
    body = [f"%x{i} = load volatile i32, ptr addrspace(1) %in" for i in values]
    for i in values:
        body += [
            f"%a{i} = mul i32 %x{values[-1 - i]}, %v{i}", f"%b{i} = xor i32 %a{i}, %x{i}",
            f"%c{i} = lshr i32 %b{i}, 7", f"%d{i} = add i32 %c{i}, %a{i}",
            f"%e{i} = mul i32 %d{i}, %x{i * 7 % len(values)}", f"%f{i} = sub i32 %e{i}, %b{i}",
            f"%g{i} = shl i32 %f{i}, 3", f"%v{i + 1} = xor i32 %g{i}, %e{i}",
            f"store volatile i32 %v{i + 1}, ptr addrspace(1) %out",
        ]
    return kernel(body)


def run_of_branches(size: int) -> str:
    body = []
    for i in range(size // 5):
        body += [
            f"%x{i} = load volatile i32, ptr addrspace(1) %in",
            f"%c{i} = icmp ult i32 %x{i}, %v0",
            f"br i1 %c{i}, label %then{i}, label %join{i}",
            f"then{i}:", store(f"%x{i}"), f"br label %join{i}",
            f"join{i}:",
        ]
    return kernel(body)


def deep_nesting(size: int) -> str:
    levels = range(size // 5)
    body = []
    for i in levels:
        body += [
            f"%x{i} = load volatile i32, ptr addrspace(1) %in",
            f"%c{i} = icmp ult i32 %x{i}, %v0",
            f"br i1 %c{i}, label %then{i}, label %join{i}",
            f"then{i}:",
        ]
    for i in reversed(levels):
        body += [
            f"store volatile i32 {i}, ptr addrspace(1) %out", f"br label %join{i}",
            f"join{i}:",
        ]
    return kernel(body)


def huge_switch(size: int) -> str:
    cases = range(size // 3)
    return kernel([
        "switch i32 %v0, label %done [", *(f"i32 {3 * i}, label %case{i}" for i in cases), "]",
        *(f"case{i}:\n%r{i} = mul i32 %item, {i + 2}\nbr label %done" for i in cases),
        "done:",
        "%result = phi i32 [0, %entry]" + "".join(f", [%r{i}, %case{i}]" for i in cases),
        store("%result"),
    ])


def accesses_to_one_pointer(size: int) -> str:
    body = []
    for i in range(size // 4):
        body += [
            f"%p{i} = getelementptr i32, ptr addrspace(1) %in, i32 {i * 7 % 4093}",
            f"%x{i} = load i32, ptr addrspace(1) %p{i}",
            f"%v{i + 1} = add i32 %v{i}, %x{i}",
            f"store i32 %v{i + 1}, ptr addrspace(1) %p{i}",
        ]
    return kernel(body)


def many_allocas(size: int) -> str:
    count = size // 5
    body = [f"%a{i} = alloca [2 x i32], addrspace(5)" for i in range(count)]
    for i in range(count):
        body += [
            f"%p{i} = getelementptr i32, ptr addrspace(5) %a{i}, i32 1",
            f"store i32 %v{i}, ptr addrspace(5) %p{i}",
            f"%x{i} = load i32, ptr addrspace(5) %p{i}",
            f"%v{i + 1} = mul i32 %x{i}, %v0",
        ]
    return kernel([*body, store(f"%v{count}")])


def conditions_on_one_value(size: int) -> str:
    body = []
    for i in range(size // 3):
        body += [
            f"%c{i} = icmp ne i32 %v0, {5 * i}",
            f"br i1 %c{i}, label %next{i}, label %done",
            f"next{i}:", f"store volatile i32 {i}, ptr addrspace(1) %out",
        ]
    return kernel([*body, "br label %done", "done:"])


def many_kernels(size: int) -> str:
    return "".join(kernel(chain(7), f"k{i}") for i in range(size // 20))


SHAPES: list[Shape] = [
    one_long_chain, many_live_values, run_of_branches, deep_nesting, huge_switch,
    accesses_to_one_pointer, many_allocas, conditions_on_one_value, many_kernels,
]
