# Draws each workload's ratio as a bar from 1 on a logarithmic axis, in SVG. Needs results.awk.

function escaped(words) {
  gsub(/&/, "\\&amp;", words); gsub(/</, "\\&lt;", words)
  return words
}

function doublings(x) { return log(x) / log(2) }

function x_of(speed) { return left + (doublings(speed) - lowest) / (highest - lowest) * span }

function label(x, y, style, words) { printf "<text x='%.1f' y='%d' %s>%s</text>\n", x, y, style, escaped(words) }

function bar(y, name, speed, colour,    from, to) {
  from = x_of(speed < 1 ? speed : 1); to = x_of(larger(speed, 1))
  label(left - 10, y + 11, "text-anchor='end'", name)
  printf "<rect x='%.1f' y='%d' width='%.1f' height='14' fill='%s'/>\n", from, y, larger(to - from, 1), colour
  label(to + 5, y + 11, "", sprintf("%.2f", speed))
}

# Fills `order` with the workloads that have a ratio, the best first, and widens the axis to hold them.
function rank(    i, j, n, name) {
  for (i = 1; i <= count["workload"]; ++i) {
    name = names["workload", i]
    if (!ratio(name)) continue
    for (j = ++n; j > 1 && ratio(order[j - 1]) < ratio(name); --j) order[j] = order[j - 1]
    order[j] = name
    while (doublings(ratio(name)) < lowest) --lowest
    while (doublings(ratio(name)) > highest) ++highest
  }
}

END {
  left = 140; span = 480; top = 60; pitch = 20; lowest = -1; highest = 1
  mean = geometric_mean()
  rank()
  bottom = top + (compared + 1) * pitch + 6
  printf "<svg xmlns='http://www.w3.org/2000/svg' width='680' height='%d' font-family='sans-serif' font-size='12'>\n",
         bottom + 30
  print "<rect width='100%' height='100%' fill='white'/>"
  label(16, 24, "font-size='15' font-weight='bold'", "Spoke's speed as a multiple of " title[peer] "'s")
  label(16, 42, "fill='#555'", ENVIRON["DEVICE"])
  for (tick = lowest; tick <= highest; ++tick) {
    printf "<path d='M%.1f %dV%d' stroke='%s'/>\n", x_of(2 ^ tick), top - 6, bottom, tick ? "#ddd" : "#333"
    label(x_of(2 ^ tick), bottom + 16, "text-anchor='middle' fill='#555'", 2 ^ tick)
  }
  for (row = 1; row <= compared; ++row) {
    bar(top + (row - 1) * pitch, order[row], ratio(order[row]), ratio(order[row]) < 1 ? "#d9822b" : "#2b7bba")
  }
  if (mean) bar(top + compared * pitch + 4, "geometric mean", mean, "#222")
  print "</svg>"
}
