errsift_library(
  extract HOT
  SOURCES characters.cc code.cc escapes.cc explain.cc extractor.cc frame.cc
          glued_outcomes.cc lexicon.cc literals.cc mask.cc payload.cc pieces.cc rules.cc shape.cc
          steps.cc trace.cc values.cc
  DEPS errsift_base errsift_rewrite)
errsift_embed(errsift_extract FrameworkFramesFile config/framework-frames.txt)
errsift_embed(errsift_extract GroupingVocabularyFile config/grouping-vocabulary.txt)
errsift_embed(errsift_extract GroupingWordsFile config/grouping-words.txt)
# Highway includes this file once per instruction set.
set_source_files_properties(shape.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
