# Stores the answers of limma's removeBatchEffect and sva's ComBat. Run from this folder: Rscript make_batches.R
suppressMessages({library(limma); library(sva)})
study <- "../../../../shared/data/studies/bladderbatch"
x <- as.matrix(read.delim(file.path(study, "expression.tsv.gz"), row.names = 1, nrows = 2000))
sheet <- read.delim(file.path(study, "samples.tsv"), row.names = 1)[colnames(x), ]
biology <- model.matrix(~cancer, sheet)
gappy <- x
gappy[(row(x) + 3 * col(x)) %% 41 == 0] <- NA
gappy[1, sheet$batch == 3] <- 7
lone <- replace(sheet$batch, 1, 6)
answers <- suppressMessages(list(
  linear = removeBatchEffect(x, sheet$batch),
  linear_protected = removeBatchEffect(x, sheet$batch, design = biology),
  linear_gaps = removeBatchEffect(gappy, sheet$batch, design = biology),
  combat = ComBat(x, sheet$batch),
  combat_protected = ComBat(x, sheet$batch, biology),
  combat_gaps = ComBat(gappy, sheet$batch, biology),
  combat_lone = ComBat(x, lone)))
rows <- seq(1, nrow(x), 250)
table <- do.call(rbind, Map(function(m, name) data.frame(case = name, row = rows - 1, signif(m[rows, ], 8)), answers, names(answers)))
write.table(table, "batches.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
