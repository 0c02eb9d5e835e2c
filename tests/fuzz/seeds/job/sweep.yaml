workloads:
  - tiny.wfk
  - {path: chain, name: other, launches: 1}
  - {path: "t*.wfk", name: found}
arch: [small.yaml]
set: {length: 16}
sweep:
  sms: 1..8x2
  clock_mhz: 900.5..901+0.25
  policy: [lrr, gto]
  scale: 1,3..4
derive:
  n: "scale > 1 ? scale / 2 : -1"
  l2_kib: l2_kib * pow(scale, 2)
where: area_mm2 <= 500 && policy != 'two_level'
print: [workload, sms, cycles]
parts: true
meta: {title: A sweep, more: [1, {a: ~}]}
