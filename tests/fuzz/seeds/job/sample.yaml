workloads: tiny.wfk
arch: small.yaml
points: points.csv
sweep: {schedulers: &few [1, 2], dispatch_width: *few, op: "a+b,b", ignored: 1..1e9+7}
sample: {method: lhs, count: 5, seed: 3}
derive: {n: hash(ignored) % 4, l1_kib: "max(16, ilp)"}
