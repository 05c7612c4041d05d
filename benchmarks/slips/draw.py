#!/usr/bin/env python3
"""Draws slips in LLVM's source, and prints them as rows of slips.tsv.

Usage: draw.py SOURCE SEED

Most are harmless. Keep a row only once a witness shows wrong code.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# How many to draw, and from which files under llvm/lib.
AREAS = [
    (60, "Transforms/InstCombine/InstCombine[ACMSV]*.cpp"),
    (20, "Analysis/InstructionSimplify.cpp"),
    (20, "Analysis/ValueTracking.cpp"),
    (26, "Analysis/ScalarEvolution.cpp"),
    (26, "Transforms/Utils/SimplifyCFG.cpp"),
    (16, "Transforms/Scalar/ConstraintElimination.cpp"),
    (20, "Transforms/Vectorize/LoopVectoriz*.cpp"),
    (12, "Transforms/Vectorize/VPlan[RT]*.cpp"),
    (32, "Transforms/Vectorize/SLPVectorizer.cpp"),
    (30, "CodeGen/SelectionDAG/DAGCombiner.cpp"),
]

# A condition that asks what is true of the program.
ASKS = re.compile(
    r"isKnown|isGuaranteed|[mM]ayHave|may(Read|Write)|isSafe|hasNo[A-Z]|"
    r"isExact|isInBounds|isDisjoint|hasNonNeg|isVolatile|isSimple\(|"
    r"is(Non)?(Negative|Zero|One|AllOnes|Power|Strictly|Subset|Mask|M..Signed)|"
    r"isSigned|IsSigned|isUnsigned|isEquality|isLoopInvariant|dominates|"
    r"MaskedValue|[.>][us][lg][te]\(|Pred\w* [!=]=|getOpcode\(\) [!=]=|"
    r"getOperand\(.\) [!=]=|isCommutative|isAffine|doesHold|isConditionImplied|"
    r"isReverse|isOrdered|isUniform|isPredicated|[nN]eedsPredication|"
    r"NumSignBits|N[SU]W|m_Specific|isNullConstant|isAllOnesConstant"
)
# One that only guards a cast or a cost, or binds a name, would just crash or
# change nothing.
GUARDS = re.compile(r"isa<|cast<|OneUse|Cost|[^!=<>]=[^=]|\[&|m_\w+\(\w+\)")
CLEARS = re.compile(
    r"^ *(\w[\w.>()-]*(?:drop(?:Poison|UBImplying|UnknownNon)\w+|andIRFlags|"
    r"clearSubclassOptionalData)\([^;]*\)|"
    r"\w[\w.>()-]*(?:setHasNo\w+|setIs\w+)\(false\)|combineMetadata\w*\([^;]*\));",
    re.M,
)
WEAKER = [
    (r"m_(?:NSW|NUW|NNeg|Disjoint)(Add|Sub|Mul|Shl|ZExt|Or|Trunc)(?=\()", r"m_\1"),
    (r"m_(?:Specific|Deferred)\(\w+\)", "m_Value()"),
    (r"m_(?:Zero|ZeroInt|One|AllOnes|SignMask|Power2)\(\)", "m_ImmConstant()"),
    (r"m_(?:ZExt|SExt)(?=\()", "m_ZExtOrSExt"),
    (r"m_(?:LShr|AShr)(?=\()", "m_Shr"),
]
GIVES_UP = re.compile(
    r"\s*\{?\s*(continue|break|return ?(nullptr|false|SDValue\(\)|"
    r"std::nullopt|\{\}|getCouldNotCompute\(\))?);"
)


class Slip(NamedTuple):
    kind: str
    start: int
    end: int
    replacement: str


def blank_comments(text: str) -> str:
    """Assertions, debug output and strings go too. Offsets stay."""
    pattern = r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"'
    text = re.sub(pattern, lambda found: " " * len(found[0]), text)
    for call in re.finditer(r"\b(assert|LLVM_DEBUG)\(", text):
        end = closing(text, call.end())
        text = text[: call.end()] + " " * (end - call.end()) + text[end:]
    return text


def outermost(text: str, start: int) -> Iterator[int]:
    """The offsets outside brackets, up to the end of the expression."""
    depth = 0
    for at in range(start, len(text)):
        if not depth:
            yield at
            if text[at] in ");":
                return
        depth += (text[at] in "([{") - (text[at] in ")]}")


def closing(text: str, start: int) -> int:
    return max(outermost(text, start))


def conditions(text: str) -> Iterator[Slip]:
    for opening in re.finditer(r"\bif \(|\breturn ", text):
        offsets = list(outermost(text, opening.end()))
        is_if = opening[0] != "return "
        gives_up = is_if and GIVES_UP.match(text, offsets[-1] + 1)
        joiner, neutral = ("||", "false") if gives_up else ("&&", "true")
        cuts = [at for at in offsets if text.startswith(joiner, at)]
        if (not cuts and not gives_up) or any(text[at] == "?" for at in offsets):
            continue
        starts = [opening.end()] + [at + 2 for at in cuts]
        for start, end in zip(starts, cuts + offsets[-1:]):
            term = text[start:end]
            if ASKS.search(term) and not GUARDS.search(term):
                start += len(term) - len(term.lstrip())
                yield Slip("condition", start, start + len(term.strip()), neutral)


def slips_in(text: str) -> Iterator[Slip]:
    yield from conditions(text)
    for call in CLEARS.finditer(text):
        yield Slip("flags", *call.span(1), "(void)0")
    for pattern, weaker in WEAKER:
        for matcher in re.finditer(pattern, text):
            yield Slip("matcher", *matcher.span(), matcher.expand(weaker))


def digest(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)


def main(source: Path, seed: str) -> None:
    for count, pattern in AREAS:
        rows = []
        for path in sorted((source / "llvm/lib").glob(pattern)):
            text = path.read_text(encoding="latin-1")
            for slip in slips_in(blank_comments(text)):
                line = text.count("\n", 0, slip.start) + 1
                column = slip.start - text.rfind("\n", 0, slip.start)
                name = f"{path.stem}-{line}-{column}"
                part = "tuned" if digest(name) % 3 else "apart"
                # There are few of these, and many real bugs are of that kind.
                rank = digest(seed + name) // (6 if slip.kind == "flags" else 1)
                fields = [name, part, slip.kind, path.relative_to(source)]
                fields += [line, column, slip.end - slip.start, slip.replacement]
                rows.append((rank, "\t".join(map(str, fields))))
        for _, row in sorted(rows)[:count]:
            print(row)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
