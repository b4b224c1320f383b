# WGCNA's answers for the liver study. Run from this folder: Rscript make_wgcna.R STUDIES
suppressMessages(library(WGCNA))
studies <- commandArgs(TRUE)[1]
table_of <- function(study, file) {
  read.delim(file.path(studies, study, file), row.names = 1, check.names = FALSE)
}
save_table <- function(table, file) {
  write.table(signif(as.matrix(table), 5), file, sep = "\t", quote = FALSE, col.names = NA)
}
females <- t(table_of("wgcna_liver_female", "expression.tsv.gz"))
males <- t(table_of("wgcna_liver_male", "expression.tsv.gz"))
modules <- table_of("wgcna_liver_female", "reference_modules.tsv")[colnames(females), "module"]
traits <- table_of("wgcna_liver_female", "samples.tsv")[rownames(females), ]
traits <- traits[c("weight_g", "length_cm", "total_fat", "Trigly", "Glucose", "Insulin_ug_l", "Adiponectin")]

found <- moduleEigengenes(females, modules, excludeGrey = TRUE)
eigengenes <- setNames(found$eigengenes, sub("ME", "", names(found$eigengenes)))
rownames(eigengenes) <- rownames(females)
save_table(eigengenes, "wgcna_eigengenes.tsv")
r <- cor(eigengenes, traits, use = "p")
save_table(cbind(r, explained = unlist(found$varExplained)), "wgcna_traits.tsv")
save_table(cor(females[, seq(1, ncol(females), 40)], eigengenes, use = "p"), "wgcna_kme.tsv")

kept <- modulePreservation(
  list(f = list(data = females), m = list(data = males)), list(f = modules),
  nPermutations = 10, randomSeed = 1, quickCor = 0, savePermutedStatistics = FALSE, verbose = 0
)$preservation
z <- kept$Z[[1]][[2]][c("Zsummary.pres", "Zdensity.pres", "Zconnectivity.pres")]
observed <- kept$observed[[1]][[2]][c(
  "meanSignAwareCorDat.pres", "meanAdj.pres", "propVarExplained.pres", "meanSignAwareKME.pres",
  "cor.kIM", "cor.kME", "cor.cor"
)]
save_table(cbind(z, observed)[names(eigengenes), ], "wgcna_preservation.tsv")
