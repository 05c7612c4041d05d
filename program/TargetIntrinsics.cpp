//===- TargetIntrinsics.cpp - The intrinsics that a processor defines -----===//

#include "program/TargetIntrinsics.h"

using namespace dissent;
using enum IntrinsicKind;

static constexpr Triple::ArchType X86 = Triple::x86_64, Neon = Triple::aarch64;

static constexpr StringLiteral Avx512 = "avx512vl,+avx512bw";

static constexpr StringLiteral AnyIntegers =
                                   "v8i8 v16i8 v4i16 v8i16 v2i32 v4i32 v2i64",
                               NarrowIntegers =
                                   "v8i8 v16i8 v4i16 v8i16 v2i32 v4i32",
                               Halves = "v8i8 v4i16 v2i32",
                               AnyFloats = "v2f32 v4f32 v2f64";

// The first row that fits decides. Left out are those of MMX, which change the
// state of the x87; those of SSE4a and most NEON reductions, whose results are
// undefined in part; those of AVX-512 with a rounding mode or a vector of i1;
// and fminnm and fmaxnm, which LLVM takes for minnum and maxnum with their open
// rules.
// clang-format off
static constexpr IntrinsicRow Rows[] = {
    {X86, "sse.cmp.* sse2.cmp.*", "", Exact, "", /*ImmediateLimit=*/8},
    {X86, "sse.comi* sse.ucomi* sse.cvtss2si* sse.cvttss2si* sse.movmsk.ps "
          "sse2.comi* sse2.ucomi* sse2.cvtpd2dq sse2.cvtps2dq sse2.cvtsd2si* "
          "sse2.cvttpd2dq sse2.cvttps2dq sse2.cvttsd2si* sse2.movmsk.pd sse2.pack* sse2.pavg.* "
          "sse2.pm* sse2.ps*", ""},
    {X86, "addcarry.* subborrow.*", "", Sums},
    {X86, "sse.max.* sse.min.* sse2.max.* sse2.min.* sse2.cvtpd2ps sse2.cvtsd2ss", "", Floats},
    {X86, "sse.rcp.* sse.rsqrt.*", "", Estimates},
    {X86, "sse2.maskmov.dqu", "", MaskedStore},
    {X86, "sse3.addsub.* sse3.hadd.* sse3.hsub.*", "sse3", Floats},
    {X86, "sse3.ldu.dq", "sse3", Load},
    {X86, "ssse3.pshuf.b.128", "ssse3", Selects},
    {X86, "ssse3.phadd.d.128 ssse3.phadd.sw.128 ssse3.phadd.w.128 ssse3.phsub.d.128 "
          "ssse3.phsub.sw.128 ssse3.phsub.w.128 ssse3.pmadd.ub.sw.128 ssse3.pmul.hr.sw.128 "
          "ssse3.psign.b.128 ssse3.psign.d.128 ssse3.psign.w.128", "ssse3"},
    {X86, "sse41.blendv* sse41.pblendvb", "sse4.1", Selects},
    {X86, "sse41.dp*", "sse4.1", Floats},
    {X86, "sse41.round.*", "sse4.1", Floats, "", /*ImmediateLimit=*/16},
    {X86, "sse41.ptest* sse41.phminposuw", "sse4.1", Sums},
    {X86, "sse41.insertps sse41.mpsadbw sse41.packusdw", "sse4.1"},
    {X86, "sse42.crc32.*", "crc32"},
    {X86, "sse42.pcmp*", "sse4.2", Sums, "", /*ImmediateLimit=*/128},
    {X86, "avx.blendv.* avx.vpermilvar.*", "avx", Selects},
    {X86, "avx.addsub.* avx.cvt.pd2.ps.256 avx.dp.* avx.hadd.* avx.hsub.* avx.max.* avx.min.*",
          "avx", Floats},
    {X86, "avx.rcp.* avx.rsqrt.*", "avx", Estimates},
    {X86, "avx.round.*", "avx", Floats, "", /*ImmediateLimit=*/16},
    {X86, "avx.cmp.*", "avx", Exact, "", /*ImmediateLimit=*/32},
    {X86, "avx.ptest* avx.vtest*", "avx", Sums},
    {X86, "avx.cvt* avx.movmsk.*", "avx"},
    {X86, "avx.ldu.dq.256", "avx", Load},
    {X86, "avx.maskload.*", "avx", MaskedLoad},
    {X86, "avx.maskstore.*", "avx", MaskedStore},
    {X86, "avx2.pblendvb avx2.perm* avx2.pshuf.b", "avx2", Selects},
    {X86, "avx2.p* avx2.mpsadbw", "avx2"},
    {X86, "avx2.maskload.*", "avx2", MaskedLoad},
    {X86, "avx2.maskstore.*", "avx2", MaskedStore},
    {X86, "avx2.gather.*", "avx2", Gather},
    {X86, "fma.*", "fma", Floats},
    {X86, "bmi.bextr.*", "bmi"},
    {X86, "bmi.*", "bmi2"},
    {X86, "pclmulqdq", "pclmul"},
    {X86, "pclmulqdq.256", "vpclmulqdq"},
    {X86, "aesni.aesdec aesni.aesdeclast aesni.aesenc aesni.aesenclast aesni.aesimc "
          "aesni.aeskeygenassist", "aes"},
    {X86, "avx512.permvar.qi.*", "avx512vl,+avx512vbmi", Selects},
    {X86, "avx512.vpermi2var.qi.* avx512.pmultishift.*", "avx512vl,+avx512vbmi", Sums},
    {X86, "avx512.vpermi2var.*", Avx512, Sums},
    {X86, "avx512.permvar.* avx512.pshuf.b.512 avx512.vpermilvar.*", Avx512, Selects},
    {X86, "avx512.psll* avx512.psrl* avx512.psra* avx512.pack* avx512.pavg.* avx512.pmadd* "
          "avx512.pmul.hr.sw.512 avx512.pmulh* avx512.psad.bw.512 avx512.dbpsadbw.* "
          "avx512.pternlog.*", Avx512},
    {X86, "avx512.mask.pmovs.db.128 avx512.mask.pmovs.dw.256 avx512.mask.pmovs.qd.512 "
          "avx512.mask.pmovs.wb.256 avx512.mask.pmovus.db.512 avx512.mask.pmovus.dw.128 "
          "avx512.mask.pmovus.qd.256 avx512.mask.pmovus.wb.128", Avx512},
    {X86, "avx512.conflict.*", "avx512vl,+avx512cd", Sums},
    {X86, "avx512.vpmadd52*", "avx512vl,+avx512ifma"},
    {X86, "vgf2p8*", "avx512vl,+avx512bw,+gfni"},

    {Neon, "neon.abs neon.addp neon.sqabs neon.sqneg neon.sqadd neon.uqadd neon.sqsub neon.uqsub "
           "neon.suqadd neon.usqadd neon.sshl neon.ushl neon.srshl neon.urshl neon.sqshl "
           "neon.uqshl neon.sqrshl neon.uqrshl", "", Exact, AnyIntegers},
    {Neon, "neon.cls neon.sabd neon.uabd neon.shadd neon.uhadd neon.srhadd neon.urhadd neon.shsub "
           "neon.uhsub neon.smax neon.umax neon.smin neon.umin neon.smaxp neon.umaxp neon.sminp "
           "neon.uminp", "", Exact, NarrowIntegers},
    {Neon, "neon.sqdmulh neon.sqrdmulh", "", Exact, "v4i16 v8i16 v2i32 v4i32"},
    {Neon, "neon.sqrdmlah neon.sqrdmlsh", "rdm", Exact, "v4i16 v8i16 v2i32 v4i32"},
    {Neon, "neon.pmul", "", Exact, "v8i8 v16i8"},
    {Neon, "neon.pmull", "", Exact, "v8i16"},
    {Neon, "neon.smull neon.umull", "", Exact, "v8i16 v4i32 v2i64"},
    {Neon, "neon.sqdmull", "", Exact, "v4i32 v2i64"},
    {Neon, "neon.raddhn neon.rsubhn neon.sqxtn neon.uqxtn neon.sqxtun", "", Exact, Halves},
    {Neon, "neon.rshrn neon.sqshrn neon.uqshrn neon.sqshrun neon.sqrshrn neon.uqrshrn "
           "neon.sqrshrun", "", Exact, Halves, 0, IntrinsicRow::Right},
    {Neon, "neon.vsri", "", Exact, AnyIntegers, 0, IntrinsicRow::Right},
    {Neon, "neon.vsli", "", Exact, AnyIntegers, 0, IntrinsicRow::Left},
    {Neon, "neon.saddlp neon.uaddlp", "", Exact,
           "v4i16.v8i8 v8i16.v16i8 v2i32.v4i16 v4i32.v8i16 v2i64.v4i32"},
    // Releases differ in the high half of a signed sum of bytes.
    {Neon, "neon.saddlv", "", Sums, "i32.v4i16 i32.v8i16 i64.v2i32 i64.v4i32"},
    {Neon, "neon.uaddlv", "", Sums,
           "i32.v8i8 i32.v16i8 i32.v4i16 i32.v8i16 i64.v2i32 i64.v4i32"},
    {Neon, "neon.sdot neon.udot", "dotprod", Exact, "v2i32.v8i8 v4i32.v16i8"},
    {Neon, "neon.usdot", "i8mm", Exact, "v2i32.v8i8 v4i32.v16i8"},
    {Neon, "neon.tbl* neon.tbx*", "", Selects, "v8i8 v16i8"},
    {Neon, "neon.fabd neon.faddp neon.fmax neon.fmin neon.fmaxp neon.fminp neon.fmulx "
           "neon.frecpe neon.frecps neon.frsqrte neon.frsqrts", "", Floats, AnyFloats},
    {Neon, "neon.faddv neon.fmaxv neon.fminv", "", Floats, "f32.v2f32 f64.v2f64"},
    {Neon, "neon.facge neon.facgt neon.fcvtas neon.fcvtau neon.fcvtms neon.fcvtmu neon.fcvtns "
           "neon.fcvtnu neon.fcvtps neon.fcvtpu neon.fcvtzs neon.fcvtzu", "", Exact,
           "v2i32.v2f32 v4i32.v4f32 v2i64.v2f64 i32.f32 i64.f64"},
    {Neon, "crc32*", "crc"}};
// clang-format on

namespace {
struct Index {
  DenseMap<Intrinsic::ID, const IntrinsicRow *> ById;
  std::map<Triple::ArchType, std::vector<Intrinsic::ID>> ByArch;

  Index() {
    for (Intrinsic::ID Id : seq<Intrinsic::ID>(1, Intrinsic::num_intrinsics)) {
      auto [Target, Name] =
          Intrinsic::getBaseName(Id).split('.').second.split('.');
      const auto *Own = find_if(Rows, [&](const IntrinsicRow &Row) {
        return Target == Triple::getArchTypePrefix(Row.Arch) &&
               listsName(Row.Names, Name);
      });
      if (Own != std::end(Rows)) {
        ById[Id] = Own;
        ByArch[Own->Arch].push_back(Id);
      }
    }
  }
};
} // namespace

static const Index &indexOfRows() {
  static const Index Made;
  return Made;
}

const IntrinsicRow *dissent::findIntrinsicRow(Intrinsic::ID Id) {
  return indexOfRows().ById.lookup(Id);
}

ArrayRef<Intrinsic::ID> dissent::listedIntrinsics(Triple::ArchType Arch) {
  auto Own = indexOfRows().ByArch.find(Arch);
  if (Own == indexOfRows().ByArch.end())
    return {};
  return Own->second;
}
