errsift_test(cluster SOURCES canopy_kmeans_test.cc cluster_test.cc slots_test.cc DEPS errsift_cluster
             errsift_redact)
