find_library(CSV_LIBRARY csv REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

errsift_library(
  rootcause HOT
  SOURCES blame.cc call_store.cc call_symptoms.cc calls.cc calls_csv.cc drawing.cc entry_health.cc
          symptom_set.cc hand_over.cc locate.cc log_symptoms.cc paper_features.cc paper_models.cc
          paper_walk.cc series.cc shift.cc simulator.cc symptom_weights.cc traffic_symptoms.cc
          walked_graph.cc
  DEPS errsift_base absl::node_hash_map "${CSV_LIBRARY}" "${SVM_LIBRARY}")
errsift_embed(errsift_rootcause RootCauseModelsText config/rootcause-models.txt)
