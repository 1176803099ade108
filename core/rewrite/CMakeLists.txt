errsift_library(
  rewrite HOT
  SOURCES lazy_regex.cc literal_finder.cc paper.cc required_literals.cc rewriter.cc
  DEPS errsift_base errsift_highway PkgConfig::re2)
errsift_embed(errsift_rewrite PaperRulesYaml config/paper-rules.yaml)
# Highway includes this file once per instruction set.
set_source_files_properties(literal_finder.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
