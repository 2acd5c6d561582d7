# Prints the results as Markdown tables. Needs results.awk.

function amount(implementation, name,    x) {
  if ((implementation, name) in wrong) return "WRONG"
  if (!((implementation, name) in value)) return "-"
  x = value[implementation, name]
  if (unit[name] == "B") return sprintf("%.1f MB", x / 1e6)
  if (x >= 1) return sprintf("%.2f s", x)
  if (x >= 1e-3) return sprintf("%.2f ms", x * 1e3)
  return x >= 1e-6 ? sprintf("%.2f us", x * 1e6) : sprintf("%.0f ns", x * 1e9)
}

function comparison(name) {
  return sprintf("| %-24s | %10s | %10s | %6s |", name, amount("spoke", name), amount(peer, name),
                 ratio(name) ? sprintf("%.2f", ratio(name)) : "-")
}

# Spoke's rates, and its speed as a share of what the tighter of the two limits allows.
function rates(name,    seconds, moving, computing, share) {
  if (!(("spoke", name) in value)) return " - | - | - |"
  seconds = value["spoke", name]
  share = "-"
  if (peak_bytes && peak_flops) {
    moving = bytes[name] / peak_bytes
    computing = flops[name] / peak_flops
    share = sprintf("%3.0f%% of %s", 100 * larger(moving, computing) / seconds,
                    moving > computing ? "bandwidth" : "arithmetic")
  }
  return sprintf(" %7.1f | %8.1f | %-18s |", bytes[name] / seconds / 1e9, flops[name] / seconds / 1e9, share)
}

function print_table(kind, more_titles, more_rules,    i) {
  if (!count[kind]) return
  printf "\n| %-24s | %10s | %10s | %6s |%s\n", kind, "Spoke", peer ? title[peer] : "peer", "ratio", more_titles
  print "| ------------------------ | ---------: | ---------: | -----: |" more_rules
  for (i = 1; i <= count[kind]; ++i) print comparison(names[kind, i]) (more_titles ? rates(names[kind, i]) : "")
}

END {
  print "Device: " ENVIRON["DEVICE"]
  if (peak_bytes && peak_flops) printf "Limits: %.1f GB/s, %.1f GFLOP/s\n", peak_bytes / 1e9, peak_flops / 1e9
  print_table("workload", "    GB/s |  GFLOP/s | share of the limit |", " ------: | -------: | ------------------ |")
  mean = geometric_mean()
  if (mean) printf "\nSpoke runs at %.2f times %s's speed (geometric mean of %d of %d workloads).\n", mean, title[peer],
                   compared, count["workload"]
  print_table("overhead")
}
