# R's side of run.py: Rscript time_peers.R TASK FOLDER prints the best time and leaves the result in the folder.
suppressMessages({
  library(glmnet)
  library(quantreg)
})
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[2], name)
read <- function(name, type = "double") {
  if (file.exists(path(name))) readBin(path(name), type, file.size(path(name)) / (if (type == "double") 8 else 4))
}

y <- read("y")
alphas <- read("alphas")
starts <- read("starts", "integer")
X <- if (is.null(starts)) {
  matrix(read("X"), length(y))
} else {
  size <- c(length(y), length(starts) - 1)
  Matrix::sparseMatrix(i = read("rows", "integer"), p = starts, x = read("X"), dims = size, index1 = FALSE)
}

time <- function(work, describe = function(fit) as.matrix(coef(fit))) {
  times <- c()
  while (length(times) < 1 || (sum(times) < 1.5 && length(times) < 9)) {
    start <- Sys.time()
    fit <- work()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  writeBin(as.vector(describe(fit)), path("result"))
  cat(min(times))
}

deviation <- sqrt(mean((y - mean(y))^2))
switch(arguments[1],
  lasso = time(function() glmnet(X, y, lambda = alphas, standardize = FALSE)),
  ridge = time(function() glmnet(X, y, alpha = 0, lambda = alphas * deviation / length(y), standardize = FALSE)),
  lasso_cv = time(
    function() cv.glmnet(X, y, lambda = alphas, foldid = read("folds") + 1, standardize = FALSE),
    function(fit) fit$cvm
  ),
  errors = time(function() summary(lm(y ~ X)), function(fit) fit$coefficients[, 2]),
  huber = time(function() MASS::rlm(cbind(1, X), y)),
  median = time(function() suppressWarnings(rq.fit(cbind(1, X), y, method = "pfn")))
)
