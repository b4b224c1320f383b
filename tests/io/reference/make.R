# tximport's gene counts for the six GEUVADIS samples; every 25th gene is kept.
# Run from this folder: Rscript make.R ../../../../shared/data/pipelines
library(tximport)
root <- commandArgs(trailingOnly = TRUE)[1]
tx2gene <- read.csv(file.path(root, "tx2gene.csv"))
import <- function(type, ...) {
  files <- list.files(file.path(root, type), recursive = TRUE, full.names = TRUE)
  counts <- tximport(setNames(files, basename(dirname(files))), type, dropInfReps = TRUE, ...)$counts
  signif(counts[seq(1, nrow(counts), 25), ], 11)
}
answers <- list(
  salmon = import("salmon", tx2gene = tx2gene, countsFromAbundance = "lengthScaledTPM"),
  salmon_sums = import("salmon", tx2gene = tx2gene),
  kallisto = import("kallisto", tx2gene = tx2gene, countsFromAbundance = "lengthScaledTPM"),
  rsem = import("rsem")
)
rows <- Map(function(name, x) data.frame(case = name, gene = rownames(x), x), names(answers), answers)
write.table(do.call(rbind, rows), "tximport.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
