errsift_library(
  layout HOT
  SOURCES csv_reader.cc cutter.cc definitions.cc failure.cc fields.cc generic.cc header.cc
          json_array.cc json_fields.cc layouts.cc level_words.cc line_reader.cc lines.cc logfmt.cc
          newlines.cc pattern.cc quoted.cc text_reader.cc timestamp.cc trace.cc wrapped_reader.cc
          wrapper.cc
  DEPS errsift_base errsift_highway PkgConfig::simdjson)
# Highway includes these files once for each instruction set.
set_source_files_properties(newlines.cc quoted.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
errsift_embed(errsift_layout BuiltInLayoutsYaml config/layouts.yaml)
