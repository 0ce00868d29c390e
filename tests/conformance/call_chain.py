"""Writes a kernel and a chain of functions below it, each in a module of its own.

Each function hashes all that it receives, and makes all that it passes on from that hash, so a
word in the wrong place changes the kernel's result.
"""

import random
from dataclasses import dataclass

SCALARS = ["i1", "i8", "i16", "i24", "i32", "i32", "i64", "i128",
           "half", "bfloat", "float", "double"]
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
LAUNCH_VALUES = [f"llvm.amdgcn.{kind}.id.{axis}" for kind in ("workitem", "workgroup")
                 for axis in "xyz"]
FUNCTIONS = 3


@dataclass
class Type:
    text: str
    # The lanes of a vector, or the members of a struct.
    parts: list["Type"]

    @property
    def is_vector(self) -> bool:
        return self.text.startswith("<")


@dataclass
class Parameter:
    type: Type
    attribute: str = ""

    @property
    def is_copied(self) -> bool:
        return self.attribute == "byval"

    def declared(self) -> str:
        if self.is_copied:
            return f"ptr addrspace(5) byval({self.type.text})"
        return f"{self.type.text} {self.attribute}"


@dataclass
class Signature:
    name: str
    result: Parameter
    parameters: list[Parameter]

    def head(self, arguments: list[str], callee: str = "") -> str:
        listed = ", ".join(f"{parameter.declared()} {argument}"
                           for parameter, argument in zip(self.parameters, arguments))
        return f"{self.result.attribute} {self.result.type.text} {callee or self.name}({listed})"


class Body:
    def __init__(self) -> None:
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.hash = "1"

    def add(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def alloca(self, type_text: str, alignment: int = 16) -> str:
        name = f"%a{len(self.allocas)}"
        self.allocas.append(f"{name} = alloca {type_text}, align {alignment}, addrspace(5)")
        return name

    def resize(self, value: str, bits: int, wanted: int, extension: str = "zext") -> str:
        if bits == wanted:
            return value
        return self.add(f"{extension if bits < wanted else 'trunc'} i{bits} {value} to i{wanted}")

    def mix(self, word: str) -> str:
        turned = self.add(f"call i32 @llvm.fshl.i32(i32 {self.hash}, i32 {self.hash}, i32 7)")
        self.hash = self.add(f"mul i32 {self.add(f'xor i32 {turned}, {word}')}, 16777619")
        return self.hash

    def absorb(self, kind: Type, value: str, extension: str = "zext") -> None:
        for index, part in enumerate(kind.parts):
            self.absorb(part, self.add(f"extractelement {kind.text} {value}, i32 {index}"
                                       if kind.is_vector else
                                       f"extractvalue {kind.text} {value}, {index}"))
        if kind.parts:
            return
        bits = FLOAT_BITS.get(kind.text) or int(kind.text[1:])
        if kind.text in FLOAT_BITS:
            value = self.add(f"bitcast {kind.text} {value} to i{bits}")
        for low in range(0, bits, 32):
            self.mix(self.resize(self.add(f"lshr i{bits} {value}, {low}"), bits, 32, extension))

    def produce(self, kind: Type) -> str:
        whole = "poison"
        for index, part in enumerate(kind.parts):
            operands = f"{kind.text} {whole}, {part.text} {self.produce(part)}"
            whole = self.add(f"insertelement {operands}, i32 {index}" if kind.is_vector else
                             f"insertvalue {operands}, {index}")
        if kind.parts:
            return whole
        word = self.mix(str(len(self.lines)))
        if kind.text in FLOAT_BITS:
            return self.add(f"uitofp i32 {self.add(f'lshr i32 {word}, 25')} to {kind.text}")
        bits = int(kind.text[1:])
        value = self.resize(word, 32, bits)
        return self.add(f"mul i{bits} {value}, {3 ** 61 % 2 ** bits}")


class Chain:
    def __init__(self, choices: random.Random) -> None:
        self.random = choices
        self.signatures = [self.signature(f"@f{index}") for index in range(FUNCTIONS)]

    def type(self, depth: int = 0) -> Type:
        shape = self.random.choice(["scalar"] * 3 + ["vector", "struct" if depth < 2 else "scalar"])
        if shape == "struct":
            members = [self.type(depth + 1) for _ in range(self.random.randint(1, 4))]
            return Type("{" + ", ".join(member.text for member in members) + "}", members)
        lane = Type(self.random.choice(SCALARS), [])
        if shape == "scalar" or lane.text in ("i1", "i24", "i128"):
            return lane
        count = self.random.choice([1, 2, 2, 3, 4, 8, 17])
        return Type(f"<{count} x {lane.text}>", [lane] * count)

    def parameter(self, may_copy: bool) -> Parameter:
        kind = self.type()
        attributes = ["", ""] + (["byval"] if may_copy and kind.parts else [])
        if kind.text in ("i1", "i8", "i16", "i24"):
            attributes += ["signext", "zeroext"]
        return Parameter(kind, self.random.choice(attributes))

    def signature(self, name: str) -> Signature:
        count = self.random.choice([0, 1, 2, 4, 8, 14])
        return Signature(name, self.parameter(False), [self.parameter(True) for _ in range(count)])

    @staticmethod
    def receive(body: Body, parameter: Parameter, value: str) -> None:
        if parameter.is_copied:
            value = body.add(f"load {parameter.type.text}, ptr addrspace(5) {value}")
        body.absorb(parameter.type, value, "sext" if parameter.attribute == "signext" else "zext")

    def call(self, body: Body, callee: Signature) -> None:
        """Only some lanes call, while all keep values in registers and on the stack."""
        kept = [body.mix(str(index)) for index in range(self.random.choice([1, 5, 30, 110]))]
        stored = body.alloca("[2 x i32]", self.random.choice([4, 16, 64]))
        body.lines.append(f"store volatile i32 {body.hash}, ptr addrspace(5) {stored}")
        before = body.hash
        calls = body.add(f"icmp ult i32 {before}, {self.random.choice([-1, 3 << 30])}")
        body.lines += [f"br i1 {calls}, label %call, label %join", "call:"]

        arguments = []
        for parameter in callee.parameters:
            arguments.append(body.produce(parameter.type))
            if parameter.is_copied:
                place = body.alloca(parameter.type.text, 256)
                body.lines.append(
                    f"store {parameter.type.text} {arguments[-1]}, ptr addrspace(5) {place}")
                arguments[-1] = place
        address = ""
        if self.random.random() < 0.3:
            place = body.alloca("ptr")
            body.lines.append(f"store volatile ptr {callee.name}, ptr addrspace(5) {place}")
            address = body.add(f"load volatile ptr, ptr addrspace(5) {place}")
        self.receive(body, callee.result, body.add(f"call {callee.head(arguments, address)}"))

        body.lines += ["br label %join", "join:"]
        body.hash = body.add(f"phi i32 [{before}, %entry], [{body.hash}, %call]")
        for value in kept + [body.add(f"load volatile i32, ptr addrspace(5) {stored}")]:
            body.mix(value)

    def module(self, head: str, body: Body, callees: list[Signature]) -> str:
        declarations = [f"declare {callee.head([''] * len(callee.parameters))}"
                        for callee in callees]
        return "\n".join(['target triple = "amdgcn-amd-amdhsa"', *declarations,
                          f"define {head} {{", "entry:", *body.allocas, *body.lines, "}", ""])

    def kernel(self) -> str:
        body = Body()
        x, _, z, group, *_ = [body.add(f"call i32 @{name}()") for name in LAUNCH_VALUES]
        row = body.add(f"add i32 {z}, {body.add(f'shl i32 {group}, 1')}")
        item = body.add(f"add i32 {x}, {body.add(f'mul i32 {row}, 35')}")
        body.mix(item)
        self.call(body, self.signatures[0])
        place = body.add(f"getelementptr i32, ptr addrspace(1) %out, i32 {item}")
        body.lines += [f"store i32 {body.hash}, ptr addrspace(1) {place}", "ret void"]
        head = "amdgpu_kernel void @k(ptr addrspace(1) %out)"
        return self.module(head, body, self.signatures[:1])

    def function(self, index: int) -> str:
        own, callees = self.signatures[index], self.signatures[index + 1:index + 2]
        body = Body()
        arguments = [f"%p{position}" for position in range(len(own.parameters))]
        for parameter, argument in zip(own.parameters, arguments):
            self.receive(body, parameter, argument)
        for name in self.random.sample(LAUNCH_VALUES, 2):
            body.mix(body.add(f"call i32 @{name}()"))
        for pointer, offset in (("dispatch", 12), ("implicitarg", 0)):
            start = body.add(f"call ptr addrspace(4) @llvm.amdgcn.{pointer}.ptr()")
            field = body.add(f"getelementptr i8, ptr addrspace(4) {start}, i32 {offset}")
            body.mix(body.add(f"load i32, ptr addrspace(4) {field}"))
        for callee in callees:
            self.call(body, callee)
        body.lines.append(f"ret {own.result.type.text} {body.produce(own.result.type)}")
        return self.module(own.head(arguments), body, callees)

    def modules(self) -> list[str]:
        return [self.kernel(), *map(self.function, range(FUNCTIONS))]
