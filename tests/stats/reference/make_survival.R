# Stores the answers of R's survival package for simulated patients. Run it in this folder.
library(survival)
set.seed(1)
n <- 80
patients <- data.frame(group = sample(1:3, n, TRUE), normal = rnorm(n), skewed = rexp(n)^3, binary = rbinom(n, 1, 0.2))
patients[2:3] <- round(patients[2:3], 4)
death <- ceiling(rexp(n, 0.05 * exp(0.8 * patients$normal + 0.4 * patients$group)))  # whole numbers tie
end <- ceiling(runif(n, 0, 25))
patients$time <- pmin(death, end)
patients$event <- as.integer(death <= end)
patients$time[5] <- NA
patients$event[9] <- NA
store <- function(table, name) write.table(table, paste0("survival_", name, ".tsv"), sep = "\t", quote = FALSE, row.names = FALSE)
store(patients, "patients")

curve <- survfit(Surv(time, event) ~ 1, patients)
store(with(curve, data.frame(times = time, at_risk = n.risk, events = n.event, censored = n.censor, survival = surv)), "curve")
test <- survdiff(Surv(time, event) ~ group, patients)
medians <- summary(survfit(Surv(time, event) ~ group, patients))$table[, "median"]
store(data.frame(observed = test$obs, expected = test$exp, median = medians, statistic = test$chisq, p = test$pvalue), "groups")
fits <- t(sapply(names(patients)[1:4], function(name) coef(summary(coxph(Surv(time, event) ~ patients[[name]], patients)))))
store(data.frame(covariate = rownames(fits), coefficient = fits[, 1], error = fits[, 3], p = fits[, 5]), "cox")
