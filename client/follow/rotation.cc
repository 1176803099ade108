#include "client/follow/rotation.h"

#include <algorithm>
#include <filesystem>

#include "client/input/decompress.h"
#include "core/base/status.h"
#include "core/layout/scan.h"

namespace errsift {
namespace {

// A separator, then a number or a date.
bool IsGeneration(std::string_view text) {
  return text.size() >= 2 && std::string_view(".-_").contains(text[0]) && scan::IsDigit(text[1]) &&
         text.find_first_not_of("0123456789.-_T:") == std::string_view::npos;
}

}  // namespace

int64_t ChangedNs(const struct stat& status) {
  return absl::ToUnixNanos(absl::TimeFromTimespec(status.st_mtim));
}

std::string_view WithoutCompression(std::string_view path) {
  for (const std::string_view suffix : {".gz", ".zst", ".xz", ".bz2", ".lz4"}) {
    if (path.ends_with(suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

std::string_view RotationStem(std::string_view log) {
  const size_t dot = log.rfind('.');
  return dot != std::string_view::npos && dot > log.rfind('/') + 1 ? log.substr(0, dot) : log;
}

bool IsRotationOf(std::string_view rotated, std::string_view log) {
  if (rotated == log) return false;
  rotated = WithoutCompression(rotated);
  if (rotated.starts_with(log)) {
    const std::string_view suffix = rotated.substr(log.size());
    if (suffix.empty() || suffix == ".old" || IsGeneration(suffix)) return true;
  }
  const std::string_view stem = RotationStem(log);
  const std::string_view extension = log.substr(stem.size());
  if (rotated.size() <= log.size() || !rotated.starts_with(stem) || !rotated.ends_with(extension)) {
    return false;
  }
  // worker-2.log is another worker's log, so after a hyphen only a date will do.
  const std::string_view middle = rotated.substr(stem.size(), rotated.size() - log.size());
  return IsGeneration(middle) && (middle[0] == '.' || middle.size() > 8);
}

std::span<const ListedFile> FolderListings::Beside(const std::string& path) {
  const auto [place, is_new] = folders_.try_emplace(path.substr(0, path.rfind('/') + 1));
  std::vector<ListedFile>& files = place->second;
  if (!is_new) return files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(place->first, error), end; !error && entry != end;
       entry.increment(error)) {
    if (struct stat status{};
        stat(entry->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      files.push_back({entry->path(), status.st_ino, ChangedNs(status)});
    }
  }
  std::ranges::sort(files, {}, &ListedFile::path);
  return files;
}

const ListedFile* FolderListings::Find(const std::string& path) {
  const std::span<const ListedFile> files = Beside(path);
  const auto file = std::ranges::lower_bound(files, path, {}, &ListedFile::path);
  return file != files.end() && file->path == path ? &*file : nullptr;
}

std::vector<const ListedFile*> FolderListings::RotationsOf(const std::string& path) {
  const std::span<const ListedFile> files = Beside(path);
  const std::string stem(RotationStem(path));
  std::vector<const ListedFile*> rotations;
  for (auto file = std::ranges::lower_bound(files, stem, {}, &ListedFile::path);
       file != files.end() && file->path.starts_with(stem); ++file) {
    if (IsRotationOf(file->path, path)) rotations.push_back(&*file);
  }
  std::ranges::stable_sort(rotations, {}, &ListedFile::changed_ns);
  return rotations;
}

bool FolderListings::IsCurrent(const std::string& path) {
  const auto names = [&](FolderListings& listings) {
    std::map<std::string, uint64_t> inodes;
    for (const ListedFile* file : listings.RotationsOf(path)) inodes[file->path] = file->inode;
    if (const ListedFile* live = listings.Find(path)) inodes[path] = live->inode;
    return inodes;
  };
  FolderListings fresh;
  return names(*this) == names(fresh);
}

absl::StatusOr<LogContent> LogContent::Open(const ListedFile& listed, const PositionStore& store) {
  ASSIGN_OR_RETURN(InputFile file, InputFile::Open(listed.path));
  const struct stat stored = file.Stat();
  if (stored.st_ino != listed.inode) return absl::NotFoundError("has just been replaced");
  constexpr size_t kMagicBytes = 16;
  ASSIGN_OR_RETURN(
      std::unique_ptr<PeekedSource> source,
      PeekedSource::Create(std::make_unique<DescriptorSource>(file.descriptor()), kMagicBytes));
  if (!IsCompressed(source->head())) return LogContent{std::move(file), stored};

  ASSIGN_OR_RETURN(const std::unique_ptr<ByteSource> text, Decompress(std::move(source)));
  ASSIGN_OR_RETURN(InputFile copy, store.CreateScratchFile());
  for (std::string block(256 << 10, '\0');;) {
    ASSIGN_OR_RETURN(const size_t got, text->Read(block));
    if (got == 0) return LogContent{std::move(copy), stored, true};
    RETURN_IF_ERROR(WriteFully(copy, {block.data(), got}));
  }
}

}  // namespace errsift
