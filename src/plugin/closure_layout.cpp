#include "plugin/closure_layout.hpp"

#include "plugin/captures.hpp"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace spoke::plugin {
namespace {

/// A base class or a member.
struct part {
  std::string name = {};
  QualType type = {};
  std::uint64_t offset_bits = 0;
  /// Without the padding at the end of a class, where other parts may lie.
  std::uint64_t bits = 0;
  SourceLocation place = {};
};

std::uint64_t data_bits(QualType type, const ASTContext& context) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record != nullptr && record->isEmpty()) return 0;
  return context.toBits(context.getTypeInfoDataSizeInChars(type).Width);
}

std::vector<part> parts_of(const CXXRecordDecl& record) {
  const ASTContext& context = record.getASTContext();
  const ASTRecordLayout& layout = context.getASTRecordLayout(&record);
  std::vector<part> parts;
  for (const CXXBaseSpecifier& base : record.bases()) {
    const CXXRecordDecl* type = base.getType()->getAsCXXRecordDecl();
    if (type->isEmpty()) continue;
    const CharUnits offset =
        base.isVirtual() ? layout.getVBaseClassOffset(type) : layout.getBaseClassOffset(type);
    parts.emplace_back("", base.getType(), context.toBits(offset), data_bits(base.getType(), context),
                       base.getBeginLoc());
  }
  for (const FieldDecl* field : record.fields()) {
    parts.emplace_back(
        name_of(*field), field->getType(), layout.getFieldOffset(field->getFieldIndex()),
        field->isBitField() ? field->getBitWidthValue() : data_bits(field->getType(), context),
        record.isLambda() ? record.getCapture(field->getFieldIndex())->getLocation() : field->getLocation());
  }
  return parts;
}

std::string quoted(QualType type) { return "of type '" + type.getAsString() + "'"; }

conversion differing(std::string in_host_pass, std::string in_device_pass) {
  return {{}, conversion::difference{"", std::move(in_host_pass), std::move(in_device_pass)}};
}

conversion inside(const part& host, const part& device, conversion found) {
  conversion::difference& fault = *found.fault;
  fault.path = device.name + (device.name.empty() || fault.path.empty() ? "" : ".") + fault.path;
  if (fault.host_place.isInvalid())
    std::tie(fault.host_place, fault.device_place) = std::pair(host.place, device.place);
  return found;
}

QualType representation_of(QualType type) {
  const auto* enumeration = type->getAsEnumDecl();
  return (enumeration != nullptr ? enumeration->getIntegerType() : type)
      .getCanonicalType()
      .getUnqualifiedType();
}

}  // namespace

conversion layout_comparer::compare(QualType host, QualType device) {
  // A pointer may lead to such types.
  if (host->isIncompleteType() || device->isIncompleteType() || host->isFunctionType()) return {};
  host = representation_of(host);
  device = representation_of(device);
  const CXXRecordDecl* host_record = host->getAsCXXRecordDecl();
  const CXXRecordDecl* device_record = device->getAsCXXRecordDecl();
  if (host_record != nullptr && device_record != nullptr) {
    // While they are being compared, a pointer back to them finds no difference.
    const auto [known, is_new] = known_.try_emplace({host_record, device_record});
    if (is_new) known->second = compare_records(*host_record, *device_record);
    return known->second;
  }
  const auto points = [](QualType type) { return type->isPointerType() || type->isReferenceType(); };
  if (points(host) && points(device))
    return compare_in_place(host->getPointeeType(), device->getPointeeType());
  const ConstantArrayType* host_array = host_.getAsConstantArrayType(host);
  const ConstantArrayType* device_array = device_.getAsConstantArrayType(device);
  if (host_array != nullptr && device_array != nullptr &&
      host_array->getZExtSize() == device_array->getZExtSize())
    return compare_in_place(host_array->getElementType(), device_array->getElementType());
  if (host->isMemberPointerType() && device->isMemberPointerType()) return {};
  return quoted(host) == quoted(device) ? conversion() : differing(quoted(host), quoted(device));
}

conversion layout_comparer::compare_in_place(QualType host, QualType device) {
  conversion found = compare(host, device);
  if (found.fault || !found.moves) return found;
  return differing(quoted(host), "laid out differently");
}

conversion layout_comparer::compare_records(const CXXRecordDecl& host, const CXXRecordDecl& device) {
  std::vector<part> unused = parts_of(host);
  const bool is_lambda = host.isLambda() && device.isLambda();
  const auto size_of = [](const CXXRecordDecl& record) {
    return record.getASTContext().getASTRecordLayout(&record).getSize();
  };
  bool is_same = size_of(host) == size_of(device);
  bool can_move = !host.isDynamicClass() && (!host.isUnion() || unused.size() == 1);
  std::vector<byte_move> moves;
  for (const part& wanted : parts_of(device)) {
    const auto given = llvm::find_if(unused, [&](const part& each) { return each.name == wanted.name; });
    if (given == unused.end() || (!is_lambda && given != unused.begin())) {
      return inside({.place = host.getLocation()}, wanted,
                    is_lambda
                        ? differing("not captured", "captured")
                        : differing(given == unused.end() ? "missing" : "in another place", "a member"));
    }
    const conversion own = compare(given->type, wanted.type);
    if (own.fault) return inside(*given, wanted, own);
    is_same &= !own.moves && given->offset_bits == wanted.offset_bits && given->bits == wanted.bits;
    can_move &= (given->offset_bits | wanted.offset_bits | wanted.bits) % 8 == 0 &&
                (own.moves || given->bits == wanted.bits);
    for (const byte_move& move : own.moves.value_or(std::vector<byte_move>{{0, 0, wanted.bits / 8}}))
      moves.push_back({given->offset_bits / 8 + move.host_offset, wanted.offset_bits / 8 + move.device_offset,
                       move.bytes});
    unused.erase(given);
  }
  if (!is_lambda && !unused.empty())
    return inside(unused.front(), {.name = unused.front().name, .place = device.getLocation()},
                  differing("a member", "missing"));
  if (is_same) return {};
  if (can_move) return {std::move(moves), {}};
  return inside({.place = host.getLocation()}, {.place = device.getLocation()},
                differing(quoted(host_.getCanonicalTagType(&host)), "laid out differently"));
}

}  // namespace spoke::plugin
