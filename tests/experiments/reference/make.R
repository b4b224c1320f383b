# Stores limma's answers (limma 3.54.1, edgeR 3.40.2). Run from this folder: Rscript make.R
# About 150 genes of each test are kept, with the numbers of genes tested and called.
suppressMessages({library(limma); library(edgeR); library(splines)})
data <- "../../../../shared/data"
study <- function(name, file) read.delim(file.path(data, "studies", name, file), row.names = 1, check.names = FALSE)
answers <- NULL
store <- function(name, fit, coef) {
  top <- topTable(fit, coef = coef, number = Inf, sort.by = "none")
  single <- length(coef) == 1
  table <- data.frame(case = name, id = rownames(top), log2_fold_change = if (single) top$logFC else NA,
                      statistic = if (single) top$t else top$F, p = top$P.Value, fdr = top$adj.P.Val,
                      n_tested = nrow(top), n_called = sum(top$adj.P.Val <= 0.05, na.rm = TRUE))
  table[3:6] <- signif(table[3:6], 7)
  answers <<- rbind(answers, table[round(seq(1, nrow(top), length.out = 150)), ])
}
from_counts <- function(counts, group, design) {
  y <- DGEList(counts)
  y <- calcNormFactors(y[filterByExpr(y, group = group), , keep.lib.sizes = FALSE])
  eBayes(lmFit(voom(y, design), design), robust = TRUE)
}

sheet <- read.csv(file.path(data, "rnaseq/airway_metadata.csv"))
counts <- read.csv(file.path(data, "rnaseq/airway_rawcounts.csv"), row.names = 1)
store("airway", from_counts(counts, sheet$dex, model.matrix(~ celltype + dex, sheet)), "dextreated")

sheet <- transform(study("fission", "samples.tsv"), strain = factor(strain, c("wt", "mut")), minute = factor(minute))
counts <- study("fission", "expression.tsv.gz")
group <- interaction(sheet$minute, sheet$strain)
store("fission_any", from_counts(counts, group, model.matrix(~ group)), 2:12)
fit <- from_counts(counts, group, model.matrix(~ strain * minute, sheet))
store("fission_interaction", fit, 8:12)
store("fission_30", fit, "minute30")

sheet <- transform(study("pasilla", "samples.tsv"), condition = factor(condition, c("untreated", "treated")))
store("pasilla", from_counts(study("pasilla", "expression.tsv.gz"), sheet$condition,
                             model.matrix(~ type + condition, sheet)), "conditiontreated")

# Arrays with gaps: twelve mice in three made-up groups, and all mice by their weight.
logs <- as.matrix(study("wgcna_liver_female", "expression.tsv.gz"))
group <- factor(rep(c("a", "b", "c"), 4))
few <- logs[rowSums(!is.na(logs[, 1:12])) >= 10, 1:12]
fit <- eBayes(lmFit(few, model.matrix(~ group)), trend = TRUE, robust = TRUE)
store("gaps_t", fit, 2)
store("gaps_f", fit, 2:3)
weight <- study("wgcna_liver_female", "samples.tsv")$weight_g
store("gaps_slope", eBayes(lmFit(logs[, !is.na(weight)], model.matrix(~ weight)), trend = TRUE, robust = TRUE), 2)

# A time course without replicates.
logs <- as.matrix(read.delim(file.path(data, "cho1998/yeast.table.txt"), row.names = 1)[-1, ])
store("spline", eBayes(lmFit(logs, model.matrix(~ ns(0:16, df = 5))), trend = TRUE, robust = TRUE), 2:6)

write.table(answers, "limma.tsv", sep = "\t", quote = FALSE, row.names = FALSE, na = "")
