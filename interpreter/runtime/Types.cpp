//===- Types.cpp - Run-time type information ------------------------------===//
//
// The layouts are those of the Itanium C++ ABI, section 2.9.
//
//===----------------------------------------------------------------------===//

#include "interpreter/runtime/Types.h"
#include <cstring>

std::type_info::~type_info() = default;

namespace __cxxabiv1 {
// With the first, the compiler writes out the information of each basic type.
#define DEFINE_KIND(Name, Base, Members)                                       \
  struct Name : Base {                                                         \
    ~Name() override;                                                          \
    Members                                                                    \
  };                                                                           \
  Name::~Name() = default;

struct __class_type_info;
struct BaseClass {
  static constexpr long IsVirtual = 1, IsPublic = 2, OffsetShift = 8;
  const __class_type_info *Type;
  long OffsetAndFlags;
};

// clang-format off
DEFINE_KIND(__fundamental_type_info, std::type_info, )
DEFINE_KIND(__array_type_info, std::type_info, )
DEFINE_KIND(__function_type_info, std::type_info, )
DEFINE_KIND(__enum_type_info, std::type_info, )
DEFINE_KIND(__class_type_info, std::type_info, )
DEFINE_KIND(__si_class_type_info, __class_type_info, const __class_type_info *Base;)
DEFINE_KIND(__vmi_class_type_info, __class_type_info, unsigned Flags; unsigned Count; BaseClass Bases[1];)
DEFINE_KIND(__pbase_type_info, std::type_info, unsigned Qualifiers; const std::type_info *Pointee;)
DEFINE_KIND(__pointer_type_info, __pbase_type_info, )
DEFINE_KIND(__pointer_to_member_type_info, __pbase_type_info, )
// clang-format on
} // namespace __cxxabiv1

using namespace __cxxabiv1;

/// Two modules may each have a copy of a type's information.
static bool isSame(const std::type_info &A, const std::type_info &B) {
  return !std::strcmp(A.__name, B.__name);
}

template <typename Kind> static const Kind *as(const std::type_info &Type) {
  return isSame(typeid(Type), typeid(Kind)) ? static_cast<const Kind *>(&Type)
                                            : nullptr;
}

static std::ptrdiff_t fromVirtualTable(const char *Object, long Offset) {
  const char *Table = *reinterpret_cast<const char *const *>(Object);
  return *reinterpret_cast<const std::ptrdiff_t *>(Table + Offset);
}

/// Calls \p Visit for each path from \p Object to a part of it that is a
/// \p Wanted, and says whether that path is public.
template <typename Visitor>
static void forEachPart(const std::type_info &Type, char *Object,
                        const std::type_info &Wanted, Visitor Visit,
                        bool IsPublic = true) {
  if (isSame(Type, Wanted)) {
    Visit(Object, IsPublic);
  } else if (const auto *Single = as<__si_class_type_info>(Type)) {
    forEachPart(*Single->Base, Object, Wanted, Visit, IsPublic);
  } else if (const auto *Many = as<__vmi_class_type_info>(Type)) {
    for (const BaseClass *Base = Many->Bases; Base != Many->Bases + Many->Count;
         ++Base) {
      long Offset = Base->OffsetAndFlags >> BaseClass::OffsetShift;
      if (Base->OffsetAndFlags & BaseClass::IsVirtual)
        Offset = fromVirtualTable(Object, Offset);
      forEachPart(*Base->Type, Object + Offset, Wanted, Visit,
                  IsPublic && Base->OffsetAndFlags & BaseClass::IsPublic);
    }
  }
}

namespace {
/// Keeps a part that is the only one, and has a public path.
struct UniquePart {
  void add(char *Part, bool ByPublicPath) {
    IsAmbiguous |= Found && Found != Part;
    IsPublic |= ByPublicPath;
    Found = Part;
  }
  char *result() const { return IsPublic && !IsAmbiguous ? Found : nullptr; }

  char *Found = nullptr;
  bool IsPublic = false, IsAmbiguous = false;
};
} // namespace

static char *findBase(const std::type_info &Type, void *Object,
                      const std::type_info &Wanted) {
  UniquePart Base;
  forEachPart(Type, static_cast<char *>(Object), Wanted,
              [&](char *Part, bool IsPublic) { Base.add(Part, IsPublic); });
  return Base.result();
}

bool handlerTakes(const std::type_info &Wanted, const std::type_info &Thrown,
                  void *&Object) {
  const auto *To = as<__pointer_type_info>(Wanted),
             *From = as<__pointer_type_info>(Thrown);
  if (as<__pointer_to_member_type_info>(Wanted) && !isSame(Wanted, Thrown))
    __dissent_unsupported("a handler converts a pointer to a member");
  if (!To) {
    char *Base = findBase(Thrown, Object, Wanted);
    Object = Base ? Base : Object;
    return Base;
  }
  if (isSame(Thrown, typeid(std::nullptr_t))) {
    Object = nullptr;
    return true;
  }
  if (!From)
    return false;

  // A handler for a pointer gets its value.
  void *Pointer = *static_cast<void **>(Object);
  if (!isSame(Wanted, Thrown)) {
    if (!Pointer || as<__pointer_type_info>(*To->Pointee) ||
        as<__function_type_info>(*From->Pointee))
      __dissent_unsupported("a handler converts an unusual pointer");
    if (From->Qualifiers & ~To->Qualifiers)
      return false;
    if (!isSame(*To->Pointee, typeid(void)))
      Pointer = findBase(*From->Pointee, Pointer, *To->Pointee);
    if (!Pointer)
      return false;
  }
  Object = Pointer;
  return true;
}

extern "C" void *__dynamic_cast(char *Object, const __class_type_info *From,
                                const __class_type_info *To, std::ptrdiff_t) {
  constexpr long Word = sizeof(void *);
  char *Whole = Object + fromVirtualTable(Object, -2 * Word);
  const std::type_info &Type =
      *(*reinterpret_cast<const std::type_info *const **>(Object))[-1];

  UniquePart Derived;
  forEachPart(Type, Whole, *To, [&](char *Candidate, bool) {
    forEachPart(*To, Candidate, *From, [&](char *Part, bool IsPublic) {
      if (Part == Object)
        Derived.add(Candidate, IsPublic);
    });
  });
  if (Derived.result())
    return Derived.result();

  bool CanCross = false;
  forEachPart(Type, Whole, *From, [&](char *Part, bool IsPublic) {
    CanCross |= Part == Object && IsPublic;
  });
  return CanCross ? findBase(Type, Whole, *To) : nullptr;
}
