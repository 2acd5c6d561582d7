# Reads the CSV that `run` writes, for table.awk and chart.awk.

BEGIN {
  FS = ","
  title["spoke"] = "Spoke"; title["dpcpp"] = "DPC++"; title["cuda"] = "CUDA"; title["kokkos"] = "Kokkos"
}

NR > 1 {
  if ($1 != "spoke") peer = $1
  if (!($3 in unit)) names[$2, ++count[$2]] = $3
  unit[$3] = $5; bytes[$3] = $6; flops[$3] = $7
  # The best round counts, unless any was wrong.
  if ($8 != "ok") { wrong[$1, $3] = 1; delete value[$1, $3] }
  if (!(($1, $3) in wrong) && (!(($1, $3) in value) || $4 + 0 < value[$1, $3])) value[$1, $3] = $4 + 0
  # A limit belongs to the device, so the best implementation sets it.
  if ($8 == "ok" && $3 == "bandwidth") peak_bytes = larger(peak_bytes, $6 / $4)
  if ($8 == "ok" && $3 == "arithmetic") peak_flops = larger(peak_flops, $7 / $4)
}

function larger(a, b) { return a > b ? a : b }

# How many times better Spoke is than its peer, or 0 unless both were right.
function ratio(name) {
  return ("spoke", name) in value && (peer, name) in value ? value[peer, name] / value["spoke", name] : 0
}

# Over the workloads that have a ratio. Also sets `compared` to their number.
function geometric_mean(    i, sum) {
  compared = 0
  for (i = 1; i <= count["workload"]; ++i) {
    if (ratio(names["workload", i])) { sum += log(ratio(names["workload", i])); ++compared }
  }
  return compared ? exp(sum / compared) : 0
}
