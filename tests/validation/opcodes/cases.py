#!/usr/bin/env python3
"""Prints PTX with one small kernel for each arithmetic instruction and each of its modifiers.

    cases.py SM > cases.ptx

A thread reads twelve words and writes four. The first letter of a kernel's name says what kind of numbers it reads
(see inputs.h), and the rest is its PTX. A name that ends in `_near` is of a case that is only approximate.
"""

import re
import sys
from collections.abc import Iterator
from itertools import product

# The kind of the inputs, the lowest SM, and the PTX. It reads the words a0 to a11, the pairs d0 to d3 of the first
# eight, the low halves h0 to h2, and the predicates p0 and p1. It writes r0 to r3, the pair q, the half x or the
# predicate p. A part in braces with bars, such as {|.ftz}, gives one case for each alternative.
Case = tuple[str, int, str]

ROUND = "{.rn|.rz|.rm|.rp}"
WHOLE = "{.rni|.rzi|.rmi|.rpi}"
ORDER = "{eq|ne|lt|le|gt|ge}"
FLOAT_ORDER = "{eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan}"
INT32 = "{s32|u32}"
INT64 = "{s64|u64}"

INTEGER: list[Case] = [
    ("i", 75, "{add|sub|mul.lo|mul.hi|min|max|div|rem|mul24.lo|mul24.hi}." + INT32 + " r0, a0, a1"),
    ("i", 75, "{add|sub|mul.lo|mul.hi|min|max|div|rem}." + INT64 + " q, d0, d1"),
    ("i", 75, "{add|sub|mul.lo|mul.hi|min|max}.{s16|u16} x, h0, h1"),
    ("i", 75, "{add|sub}.sat.s32 r0, a0, a1"),
    ("i", 75, "{mad.lo|mad.hi|sad|mad24.lo|mad24.hi}." + INT32 + " r0, a0, a1, a2"),
    ("i", 75, "{mad.lo|mad.hi|sad}." + INT64 + " q, d0, d1, d2"),
    ("i", 75, "mad.hi.sat.s32 r0, a0, a1, a2"),
    ("i", 75, "mad.wide." + INT32 + " q, a0, a1, d1"),
    ("i", 75, "mul.wide." + INT32 + " t64, a0, a1; sub.s64 q, {t64, d1|d1, t64}"),
    ("i", 75, "mul.lo.s32 t, a0, a1; sub.s32 r0, {t, a2|a2, t}"),
    ("i", 75, "{add|sub}.s32 t, a0, a1; {add|sub}.s32 r0, t, a2"),
    ("i", 75, "{add|sub}.s64 t64, d0, d1; {add|sub}.s64 q, t64, d2"),
    ("i", 75, "{add|sub}.cc.u32 r0, a0, a1; {addc|subc}.cc.u32 r1, a2, a3; {addc|subc}.u32 r2, a4, a5"),
    ("i", 75, "mad.{lo|hi}.cc.u32 r0, a0, a1, a2; madc.{lo|hi}.cc.u32 r1, a3, a4, a5; addc.u32 r2, 0, 0"),
    ("i", 75, "mad.lo.cc.u32 r0, a0, a1, a2; madc.hi.cc.u32 r1, a0, a1, a3; madc.lo.cc.u32 r2, a4, a5, a6;"
     " madc.hi.cc.u32 t, a4, a5, a7; addc.u32 r3, t, 0"),
    ("i", 75, "{abs|neg}.s32 r0, a0"),
    ("i", 75, "{abs|neg}.s64 q, d0"),
    ("i", 75, "shl.b32 t, a0, 5; {add|sub}.s32 r0, a1, t"),
    ("i", 75, "shr." + INT32 + " t, a0, 5; {add|sub}.s32 r0, a1, t"),
    ("i", 75, "shl.b64 t64, d0, {3|35}; {add|sub}.s64 q, d1, t64"),
    ("i", 75, "cvt.s64." + INT32 + " t64, a0; shl.b64 t64, t64, 4; {add|sub}.s64 q, d1, t64"),
    ("i", 75, "setp." + ORDER + "." + INT32 + " p, a0, a1"),
    ("i", 75, "setp." + ORDER + "." + INT64 + " p, d0, d1"),
    ("i", 75, "setp.lt.{and|or|xor}.s32 p!s, a0, a1, {p0|~p0}; selp.b32 r1, a2, a3, s"),
    ("i", 75, "set.lt.{u32|f32}.s32 r0, a0, a1"),
    ("i", 75, "slct.b32.s32 r0, a0, a1, a2"),
    ("i", 75, "{dp4a|dp2a.lo|dp2a.hi}." + INT32 + "." + INT32 + " r0, a0, a1, a2"),
    ("i", 75, "vabsdiff4.{s32.s32.s32|u32.u32.u32|u32.s32.u32}{|.add} r0, a0, a1, a2"),
    ("i", 75, "{vadd4|vmin2|vabsdiff2}.u32.u32.u32.sat r0, a0, a1, a2"),
    ("i", 75, "vabsdiff.{s32.s32.s32|u32.u32.u32}.add r0, a0, a1, a2"),
    ("i", 75, "{min|max}." + INT32 + " t, a0, a1; {min|max}.s32 r0, t, a2"),
    ("i", 90, "{min|max}.u32 t, a0, a1; {min|max}.u32 r0, t, a2"),
    ("i", 90, "{add|sub}.s32 t, a0, a1; {min|max}.{s32|u32|relu.s32} r0, t, a2"),
    ("i", 90, "{min|max}.{relu.s32|s16x2|u16x2|relu.s16x2} r0, a0, a1"),
    ("i", 90, "add.s16x2 t, a0, a1; {min|max|add}.s16x2 r0, t, a2"),
    ("i", 90, "{min.u16x2|max.s16x2} r2, a0, a1; mov.b32 (h0, h1), r2; mov.b32 (h2, y), a0; setp.eq.u16 p, h0, h2;"
     " setp.eq.u16 s, h1, y; selp.b32 r1, 1, 0, s"),
    ("i", 90, "mov.b32 (h0, y), a1; neg.s16 h0, h0; neg.s16 y, y; mov.b32 t, (h0, y); add.s16x2 r0, a0, t"),
    ("i", 90, "add.u16x2 t, a0, a1; max.{u16x2|relu.s16x2} r0, t, a2"),
    ("i", 90, "max.s16x2 t, a0, a1; max.{s16x2|relu.s16x2} r0, t, a2"),
]  # fmt: skip

BITS: list[Case] = [
    ("i", 75, "{and|or|xor}.b32 r0, a0, a1"),
    ("i", 75, "lop3.b32 r0, a0, a1, a2, {0x1b|0x96|0xca|0xe8|0x71|0x2d}"),
    ("i", 75, "and.b32 r0, a0, a1; setp.{eq|ne}.u32 s, r0, 0; selp.b32 r1, a2, a3, s"),
    ("i", 75, "setp.lt.u32 s, a0, a1; {and|or|xor}.pred s, s, p0; xor.pred p, s, p1"),
    ("i", 75, "{shl.b32|shr.u32|shr.s32} r0, a0, a1"),
    ("i", 75, "{shl.b64|shr.u64|shr.s64} q, d0, a2"),
    ("i", 75, "shf.{l|r}.{wrap|clamp}.b32 r0, a0, a2, a1"),
    ("i", 75, "{popc.b32|clz.b32|brev.b32|cnot.b32} r0, a0"),
    ("i", 75, "not.b32 t, a0; {popc.b32|clz.b32} r0, t"),
    ("i", 75, "{popc|clz}.b64 r0, d0"),
    ("i", 75, "bfind{|.shiftamt}." + INT32 + " r0, a0"),
    ("i", 75, "bfind{|.shiftamt}." + INT64 + " r0, d0"),
    ("i", 75, "bfe." + INT32 + " r0, a0, {a1, a2|3, 9}"),
    ("i", 75, "bfe." + INT64 + " q, d0, a2, a3"),
    ("i", 75, "bfi.b32 r0, a0, a3, a1, a2"),
    ("i", 75, "bmsk.{clamp|wrap}.b32 r0, a0, a1"),
    ("i", 75, "szext.{clamp|wrap}." + INT32 + " r0, a0, a1"),
    ("i", 75, "prmt.b32{|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16} r0, a0, a2, a1"),
]

FLOAT: list[Case] = [
    ("f", 75, "{add|mul}" + ROUND + "{|.ftz}{|.sat}.f32 r0, a0, a1"),
    ("f", 75, "fma" + ROUND + "{|.ftz}{|.sat}.f32 r0, a0, a1, a2"),
    ("f", 75, "abs.f32 t, a0; neg.f32 u, a1; {add.rn|add.rm|mul.rn|min|max}.f32 r0, t, u"),
    ("f", 75, "neg.f32 t, a0; neg.f32 u, a2; fma{.rn|.rm}.f32 r0, t, a1, u"),
    ("f", 75, "mul.f32 t, a0, {0f3F000000|0f3E000000|0f40000000|0f40800000}; mul{|.ftz}.f32 r0, t, a1"),
    ("f", 75, "mul.ftz.f32 t, a0, a1; mul.ftz.f32 r0, t, {0f3F000000|0f3E800000|0f40000000|0f41000000}"),
    # Products that lie close below the least normal number.
    ("i", 75, "lop3.b32 t, a3, 0x80000003, 0x800000, 0xea; and.b32 u, a4, 7; add.s32 u, u, 0x3f7ffffa;"
     " and.b32 r1, a5, 0x80000000; {mul.rn.ftz.f32 r0, t, u|fma.rn.ftz.f32 r0, t, u, r1|"
     "mul.rp.ftz.f32 r0, t, u|fma.rm.ftz.f32 r0, t, u, r1}"),
    ("f", 75, "{abs|neg}{|.ftz}.f32 r0, a0"),
    ("f", 75, "{min|max}{|.ftz}.f32 r0, a0, a1"),
    ("f", 80, "{min|max}{|.ftz}.NaN.f32 r0, a0, a1"),
    ("f", 86, "{min|max}{|.NaN}.xorsign.abs.f32 r0, a0, a1"),
    ("f", 75, "copysign.f32 r0, a0, a1"),
    ("f", 75, "setp." + FLOAT_ORDER + "{|.ftz}.f32 p, a0, a1"),
    ("f", 75, "set.{lt|geu}{|.ftz}.{f32|u32}.f32 r0, a0, a1"),
    ("f", 75, "set.gt.{and|or|xor}.f32.f32 r0, a0, a1, p0"),
    ("f", 75, "slct{|.ftz}.f32.f32 r0, a0, a1, a2"),
    ("f", 75, "neg.f32 t, a0; selp.f32 r0, t, a1, p0"),
    ("f", 75, "testp.{finite|infinite|normal|subnormal}.f32 p, a0"),
    ("f", 75, "div" + ROUND + "{|.ftz}.f32 r0, a0, a1"),
    ("f", 75, "{rcp|sqrt}" + ROUND + "{|.ftz}.f32 r0, a0"),
    ("f", 75, "{rcp|sqrt|rsqrt|sin|cos|lg2|ex2}.approx{|.ftz}.f32 r0, a0"),
    ("f", 75, "tanh.approx.f32 r0, a0"),
]  # fmt: skip

DOUBLE: list[Case] = [
    ("d", 75, "{add|sub|mul|div}" + ROUND + ".f64 q, d0, d1"),
    ("d", 75, "fma" + ROUND + ".f64 q, d0, d1, d2"),
    ("d", 75, "neg.f64 t64, d0; abs.f64 u64, d2; fma.rn.f64 q, t64, d1, u64"),
    ("d", 75, "{add|mul}.rn.f64 q, d0, 0d4004000000000000"),
    ("d", 75, "{abs|neg}.f64 q, d0"),
    ("d", 75, "{min|max}.f64 q, d0, d1"),
    ("d", 75, "setp." + FLOAT_ORDER + ".f64 p, d0, d1"),
    ("d", 75, "{rcp|sqrt}" + ROUND + ".f64 q, d0"),
    ("d", 75, "{rcp|rsqrt}.approx.ftz.f64 q, d0"),
]

HALF: list[Case] = [
    ("h", 75, "{add|sub|mul}.rn{|.ftz}{|.sat}.f16x2 r0, a0, a1"),
    ("h", 75, "fma.rn{|.ftz}{|.sat}.f16x2 r0, a0, a1, a2"),
    ("h", 80, "fma.rn{|.ftz}.relu.f16x2 r0, a0, a1, a2"),
    ("h", 75, "{add|mul}.rn.f16 x, h0, h1"),
    ("h", 75, "mov.b32 (_, y), a1; fma.rn.f16 x, h0, y, h2"),
    ("h", 75, "mov.b32 t, 0x3e00c500; {add|mul}.rn.f16x2 r0, a0, t"),
    (
        "i",
        75,
        "lop3.b32 t, a3, 0x80030003, 0x4000400, 0xea; and.b32 u, a4, 0x70007; add.s32 u, u, 0x3bfa3bfa;"
        " and.b32 r1, a5, 0x80008000; {mul.rn.ftz.f16x2 r0, t, u|fma.rn.ftz.f16x2 r0, t, u, r1}",
    ),
    ("h", 75, "mov.b32 (h0, y), a1; neg.f16 y, y; mov.b32 t, (h0, y); fma.rn.f16x2 r0, a0, t, a2"),
    ("h", 75, "setp.lt.f16x2 p!s, a0, a1; and.pred p, p, s"),
    ("h", 75, "{abs|neg}{|.ftz}.f16x2 r0, a0"),
    ("h", 80, "{min|max}{|.ftz}{|.NaN}.f16x2 r0, a0, a1"),
    ("h", 86, "{min|max}{|.NaN}.xorsign.abs.f16x2 r0, a0, a1"),
    ("h", 90, "max.f16x2 t, a0, a1; max.f16x2 r0, t, a2"),
    ("h", 75, "setp." + FLOAT_ORDER + ".f16x2 p!s, a0, a1; selp.b32 r1, 1, 0, s"),
    ("h", 75, "setp.lt{|.and|.or}{|.ftz}.f16 p, h0, h1?"),
    ("h", 75, "set.{eq|ltu}{|.ftz}.{f16x2|u32}.f16x2 r0, a0, a1"),
    ("h", 75, "{ex2|tanh}.approx.f16x2 r0, a0"),
    ("b", 90, "{add|sub|mul}.rn.bf16x2 r0, a0, a1"),
    ("b", 80, "fma.rn{|.relu}.bf16x2 r0, a0, a1, a2"),
    ("b", 80, "{abs|neg}.bf16x2 r0, a0"),
    ("b", 80, "{min|max}{|.NaN}.bf16x2 r0, a0, a1"),
    ("b", 90, "setp.{lt|neu}.bf16x2 p!s, a0, a1; selp.b32 r1, 1, 0, s"),
    ("b", 90, "set.ge.{bf16x2|u32}.bf16x2 r0, a0, a1"),
    ("b", 90, "{ex2.approx.ftz|tanh.approx}.bf16x2 r0, a0"),
]

CONVERSIONS: list[Case] = [
    ("i", 75, "cvt" + ROUND + ".f32." + INT32 + " r0, a0"),
    ("i", 75, "cvt" + ROUND + ".f32." + INT64 + " r0, d0"),
    ("i", 75, "cvt" + ROUND + ".f64." + INT64 + " q, d0"),
    ("i", 75, "cvt.rn.f64.{s32|u32|s16|u8} q, a0"),
    ("i", 75, "cvt" + ROUND + ".f16.{s32|u32|s16|u16} x, a0"),
    ("i", 75, "cvt.rn.f16.{s64|u64|s8|u8} x, d0"),
    ("i", 90, "cvt" + ROUND + ".bf16.{s32 x, a0|u64 x, d0}"),
    ("i", 75, "shr.u32 t, a0, {0|8|16|24}; cvt.rn.f32.{s8|u8|s16|u16} r0, t"),
    ("i", 75, "mov.b32 (_, y), a0; mov.b32 r1, a0; cvt.rn.f32.{s16|u16} r0, y"),
    ("i", 75, "cvt.sat.{s8|u8|s16|u16}." + INT32 + " r0, a0"),
    ("i", 75, "cvt.sat.{s32.u32|u32.s32|s8.s16|u8.s8} r0, a0"),
    ("i", 75, "cvt.pack.sat.{u16|s16}.s32 r0, a0, a1"),
    ("i", 75, "cvt.pack.sat.{u8|s8|u4|s4|u2|s2}.s32.b32 r0, a0, a1, a2"),
    ("i", 75, "shr.u32 t, a2, 16; cvt.pack.sat.u8.s32.b32 r0, a0, a1, t"),
    ("f", 75, "cvt" + WHOLE + "{|.ftz}.{s32|u32|f32}.f32 r0, a0"),
    ("f", 75, "cvt" + WHOLE + "." + INT64 + ".f32 q, a0"),
    ("f", 75, "cvt{.rni|.rzi}.{s16|u16|s8|u8}.f32 r0, a0"),
    ("f", 75, "cvt.rzi.s32.f32 t, a0; cvt.rzi.s32.f32 u, a1; cvt.pack.sat.{u8|s8}.s32.b32 r0, t, u, a2"),
    ("f", 75, "abs.f32 t, a0; neg.f32 t, t; cvt.rmi.s32.f32 r0, t"),
    ("f", 75, "cvt{|.ftz}{|.sat}.f64.f32 q, a0"),
    ("f", 75, "cvt{|.ftz}.sat.f32.f32 r0, a0"),
    ("f", 75, "cvt" + ROUND + "{|.ftz}.f16.f32 x, a0"),
    ("f", 90, "cvt" + ROUND + ".bf16.f32 x, a0"),
    ("f", 80, "cvt{.rn|.rz}{|.relu}{|.satfinite}.{f16x2|bf16x2}.f32 r0, a0, a1"),
    ("f", 80, "cvt.rna{|.satfinite}.tf32.f32 r0, a0"),
    ("f", 90, "cvt{.rn|.rz}{|.relu}.tf32.f32 r0, a0"),
    ("f", 89, "cvt.rn.satfinite{|.relu}.{e4m3x2|e5m2x2}.f32 x, a0, a1"),
    ("h", 89, "cvt.rn.satfinite{|.relu}.{e4m3x2|e5m2x2}.f16x2 x, a0"),
    ("i", 89, "cvt.rn{|.relu}.f16x2.{e4m3x2|e5m2x2} r0, h0"),
    ("d", 75, "cvt" + WHOLE + "." + INT32 + ".f64 r0, d0"),
    ("d", 75, "cvt" + WHOLE + ".{s64|u64|f64}.f64 q, d0"),
    ("d", 75, "cvt.rzi.{s16|u16|s8|u8}.f64 r0, d0"),
    ("d", 75, "cvt" + ROUND + ".f32.f64 r0, d0"),
    ("d", 90, "cvt" + ROUND + ".ftz.f32.f64 r0, d0"),
    ("d", 75, "cvt" + ROUND + ".f16.f64 x, d0"),
    ("d", 90, "cvt" + ROUND + ".bf16.f64 x, d0"),
    ("h", 75, "cvt{|.sat}.f32.f16 r0, h0"),
    ("h", 75, "mov.b32 (_, y), a0; cvt.{f32|rzi.s32}.f16 r0, y"),
    ("h", 75, "cvt{.f64|.rni.s64|.rzi.u64}.f16 q, h0"),
    ("h", 75, "cvt" + WHOLE + ".{f16|s16|u16}.f16 x, h0"),
    ("h", 90, "cvt.rn.bf16.f16 x, h0"),
    ("b", 90, "cvt{.f32|.rzi.s32|.rni.u32}.bf16 r0, h0"),
    ("b", 90, "cvt{.f64|.rmi.s64}.bf16 q, h0"),
    ("b", 90, "cvt{.rn.f16|.rni.bf16|.rzi.s16}.bf16 x, h0"),
]

# `slot` is the thread's own place in the space. It starts with d0, and r2 and r3 get what it holds in the end.
SPACE = "{.global|.shared|}"
ATOMICS: list[Case] = [
    ("i", 75, "atom" + SPACE + ".{add.u32|min.s32|min.u32|max.s32|max.u32|inc.u32|dec.u32} r0, [slot], a2"),
    ("i", 75, "atom" + SPACE + ".{and|or|xor|exch}.b32 r0, [slot], a2"),
    ("i", 75, "atom" + SPACE + ".{add.u64|min.s64|max.u64|xor.b64|exch.b64} q, [slot], d1"),
    ("i", 75, "atom" + SPACE + ".cas.b32 r0, [slot], a2, a3"),
    ("i", 75, "atom" + SPACE + ".cas.b64 q, [slot], d1, d2"),
    ("i", 75, "red" + SPACE + ".{add.u32|max.s32|inc.u32} [slot], a2"),
    ("f", 75, "atom" + SPACE + ".add.f32 r0, [slot], a2"),
    ("d", 75, "atom" + SPACE + ".add.f64 q, [slot], d1"),
    ("h", 75, "atom" + SPACE + ".add.noftz.f16x2 r0, [slot], a2"),
    ("b", 90, "atom" + SPACE + ".add.noftz.bf16x2 r0, [slot], a2"),
    ("f", 90, "atom.global.v2.f32.add (r0, r1), [slot], (a2, a3)"),
    ("h", 90, "atom.global.v2.f16x2.{add|min|max}.noftz (r0, r1), [slot], (a2, a3)"),
]

ACROSS_LANES: list[Case] = [
    ("i", 75, "shfl.sync.{up|down|bfly|idx}.b32 r0!s, a0, a1, {31|0x181f|0x1800|a2}, -1; selp.b32 r1, 1, 0, s"),
    ("i", 75, "vote.sync.{all|any|uni}.pred p, p0, -1"),
    ("i", 75, "vote.sync.ballot.b32 r0, {p0|~p0}, -1"),
    ("i", 75, "match.any.sync.{b32 r0, a0|b64 r0, d0}, -1"),
    ("i", 75, "match.all.sync.{b32 r0!s, a0|b64 r0!s, d0}, -1; selp.b32 r1, 1, 0, s"),
    ("i", 80, "redux.sync.{add.s32|min.s32|min.u32|max.s32|max.u32|and.b32|or.b32|xor.b32} r0, a1, -1"),
    ("i", 75, "movmatrix.sync.aligned.m8n8.trans.b16 r0, a1"),
]

MMA = "mma.sync.aligned."
RESULT4, SUM4 = " (r0, r1, r2, r3), ", ", (a8, a9, a10, a11)"
RESULT2, SUM2 = " (r0, r1), ", ", (a8, a9)"
SMALL, MEDIUM, LARGE = "(a0), (a4)", "(a0, a1), (a4)", "(a0, a1, a2, a3), (a4, a5)"
BYTES = "{|.satfinite}.s32.{s8.s8|u8.s8|u8.u8}.s32"
NIBBLES = "{|.satfinite}.s32.{s4.u4|u4.s4}.s32"
MATRICES: list[Case] = [
    ("H", 75, MMA + "m16n8k8.row.col.f32.f16.f16.f32" + RESULT4 + MEDIUM + SUM4),
    ("H", 80, MMA + "m16n8k16.row.col.f32.f16.f16.f32" + RESULT4 + LARGE + SUM4),
    ("G", 75, MMA + "m16n8k8.row.col.f16.f16.f16.f16" + RESULT2 + MEDIUM + SUM2),
    ("G", 80, MMA + "m16n8k16.row.col.f16.f16.f16.f16" + RESULT2 + LARGE + SUM2),
    ("B", 80, MMA + "m16n8k8.row.col.f32.bf16.bf16.f32" + RESULT4 + MEDIUM + SUM4),
    ("B", 80, MMA + "m16n8k16.row.col.f32.bf16.bf16.f32" + RESULT4 + LARGE + SUM4),
    ("F", 80, MMA + "m16n8k4.row.col.f32.tf32.tf32.f32" + RESULT4 + MEDIUM + SUM4),
    ("F", 80, MMA + "m16n8k8.row.col.f32.tf32.tf32.f32" + RESULT4 + LARGE + SUM4),
    ("i", 75, MMA + "m8n8k16.row.col" + BYTES + RESULT2 + SMALL + SUM2),
    ("i", 80, MMA + "m16n8k16.row.col" + BYTES + RESULT4 + MEDIUM + SUM4),
    ("i", 80, MMA + "m16n8k32.row.col" + BYTES + RESULT4 + LARGE + SUM4),
    ("i", 75, MMA + "m8n8k32.row.col" + NIBBLES + RESULT2 + SMALL + SUM2),
    ("i", 80, MMA + "m16n8k32.row.col" + NIBBLES + RESULT4 + MEDIUM + SUM4),
    ("i", 80, MMA + "m16n8k64.row.col" + NIBBLES + RESULT4 + LARGE + SUM4),
    ("i", 75, MMA + "m8n8k128.row.col.s32.b1.b1.s32.xor.popc" + RESULT2 + SMALL + SUM2),
    ("i", 80, MMA + "m16n8k128.row.col.s32.b1.b1.s32.and.popc" + RESULT4 + MEDIUM + SUM4),
    ("i", 80, MMA + "m16n8k256.row.col.s32.b1.b1.s32.{and|xor}.popc" + RESULT4 + LARGE + SUM4),
    ("D", 80, MMA + "m8n8k4.row.col.f64.f64.f64.f64{|.rz|.rm|.rp} (q, w), (d0), (d1), (d2, d3)"),
    ("D", 90, MMA + "m16n8k4.row.col.f64.f64.f64.f64 {(q, w, t64, u64)|(t64, u64, q, w)}, (d0, d1), (d2),"
     " (d3, d0, d2, d1)"),
    ("D", 90, MMA + "m16n8k8.row.col.f64.f64.f64.f64 (q, t64, u64, w), (d0, d1, d2, d3), (d2, d0), (d3, d0, d2, d1)"),
    ("D", 90, MMA + "m16n8k16.row.col.f64.f64.f64.f64 (t64, q, w, u64), (d0, d1, d2, d3, d1, d3, d0, d2),"
     " (d2, d0, d3, d1), (d3, d0, d2, d1)"),
]  # fmt: skip

KERNEL = """.visible .entry NAME(.param .u64 inputs, .param .u64 outputs) {
  .reg .b32 a<12>, r<4>, t, u, thread, low, high;
  .reg .b64 d<4>, q, w, t64, u64, in, out, slot;
  .reg .b16 h<3>, x, y;
  .reg .pred p<2>, p, s;
  mov.u32 t, %ctaid.x; mov.u32 u, %tid.x; mad.lo.u32 thread, t, 64, u;
  ld.param.u64 in, [inputs]; mad.wide.u32 in, thread, 48, in;
  ld.param.u64 out, [outputs]; mad.wide.u32 out, thread, 16, out;
  ld.global.v4.b32 {a0, a1, a2, a3}, [in]; ld.global.v4.b32 {a4, a5, a6, a7}, [in+16];
  ld.global.v4.b32 {a8, a9, a10, a11}, [in+32];
  mov.b64 d0, {a0, a1}; mov.b64 d1, {a2, a3}; mov.b64 d2, {a4, a5}; mov.b64 d3, {a6, a7};
  cvt.u16.u32 h0, a0; cvt.u16.u32 h1, a1; cvt.u16.u32 h2, a2;
  setp.lt.s32 p0, a10, 0; setp.lt.s32 p1, a11, 0;
  mov.b32 r0, 0; mov.b32 r1, 0; mov.b32 r2, 0; mov.b32 r3, 0;
  BODY
  st.global.v4.b32 [out], {r0, r1, r2, r3};
  ret;
}"""

SHARED_SLOT = ".shared .align 8 .b8 slots[512]; mov.u64 slot, slots; mad.wide.u32 slot, u, 8, slot; "
# The compiler cannot tell where this points, so it keeps the generic instruction.
GENERIC_SLOT = SHARED_SLOT + "cvta.shared.u64 slot, slot; selp.b64 slot, slot, out, p1; "
GATHER = {
    "q": "mov.b64 {r0, r1}, q;",
    "w": "mov.b64 {r2, r3}, w;",
    "x": "cvt.u32.u16 r0, x;",
    "p": "selp.b32 r0, 1, 0, p;",
}


def expand(text: str) -> Iterator[str]:
    parts = re.split(r"\{([^}]*)\}", text)
    for choice in product(*(part.split("|") if i % 2 else [part] for i, part in enumerate(parts))):
        yield "".join(choice)


def as_ptx(text: str) -> str:
    """The table writes ( ) for PTX's braces, ! for its bar, ~ for its not, and ? for a predicate to combine with."""
    text = text.replace("?", ", p0" if re.search(r"\.(and|or)", text) else "")
    body = text.translate(str.maketrans("()!~", "{}|!")) + ";"
    if "[slot]" in body:
        space = next((space for space in (".global", ".shared") if space in body), "")
        start = {".global": "mov.b64 slot, out; ", ".shared": SHARED_SLOT, "": GENERIC_SLOT}[space]
        body = f"{start}st.volatile{space}.b64 [slot], d0; {body} ld.volatile{space}.b64 w, [slot];"
    return body + "".join(f" {move}" for name, move in GATHER.items() if re.search(rf"[ {{]{name}[,|}}]", body))


def name_of(kind: str, text: str) -> str:
    name = re.sub(r"\W+", "_", text.replace("~", "not_").replace("sync.aligned.", "")).strip("_")
    return f"{kind}_{name}{'_near' if '.approx' in text else ''}"


def main(sm: int) -> None:
    print(f".version 9.0\n.target sm_{sm}\n.address_size 64")
    for kind, lowest_sm, pattern in (
        INTEGER + BITS + FLOAT + DOUBLE + HALF + CONVERSIONS + ATOMICS + ACROSS_LANES + MATRICES
    ):
        for text in expand(pattern) if sm >= lowest_sm else ():
            print(KERNEL.replace("NAME", name_of(kind, text)).replace("BODY", as_ptx(text)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
