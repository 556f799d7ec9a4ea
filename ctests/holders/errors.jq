# The relative error of each holder of at least 5% of the peak, given a report and what `seeded` printed as $truth.
.nodes[0] as $node
| [$truth | split("\n")[] | select(. != "") | split(" ") | {name: .[0], bytes: (.[1] | tonumber)}
    | select(.bytes >= $node.peak_bytes / 20) | . as $true
    | ([$node.peak_holders[] | select(.name | startswith($true.name + " ")).bytes] | add // 0) as $found
    | {name, error: (($found / .bytes - 1) | fabs)}]
