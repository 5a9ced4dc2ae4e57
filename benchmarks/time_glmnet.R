# glmnet's side of run.py: Rscript time_glmnet.R TASK FOLDER prints the best time and leaves the result in the folder.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
task <- arguments[1]
path <- function(name) file.path(arguments[2], name)
read <- function(name, type = "double") readBin(path(name), type, file.size(path(name)) / (if (type == "double") 8 else 4))

y <- read("y")
alphas <- read("alphas")
X <- if (file.exists(path("starts"))) {
  starts <- read("starts", "integer")
  Matrix::sparseMatrix(i = read("rows", "integer"), p = starts, x = read("X"), dims = c(length(y), length(starts) - 1), index1 = FALSE)
} else {
  matrix(read("X"), length(y))
}

work <- switch(task,
  lasso = function() glmnet(X, y, lambda = alphas, standardize = FALSE),
  ridge = function() glmnet(X, y, alpha = 0, lambda = alphas * sqrt(mean((y - mean(y))^2)) / length(y), standardize = FALSE),
  lasso_cv = function() cv.glmnet(X, y, lambda = alphas, foldid = read("folds") + 1, standardize = FALSE)
)
times <- c()
while (length(times) < 1 || (sum(times) < 1.5 && length(times) < 9)) {
  start <- Sys.time()
  fit <- work()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
writeBin(as.vector(if (task == "lasso_cv") fit$cvm else as.matrix(coef(fit))), path("result"))
cat(min(times))
