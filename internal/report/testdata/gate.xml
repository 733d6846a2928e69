<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="benchrun" tests="29" failures="4" errors="1" skipped="7">
 <testsuite name="benchrun" tests="1" failures="0" errors="1" skipped="0">
  <testcase classname="benchrun" name="run">
   <error message="Noisy: the samples cannot rule out a loss of 10% in time; raise -budget, or give it a [[rule]] with threshold = &#34;15%&#34; in .benchrun.toml">Noisy: the samples cannot rule out a loss of 10% in time; raise -budget, or give it a [[rule]] with threshold = &#34;15%&#34; in .benchrun.toml&#xA;Gone: it is gone, and base&#39;s version gave no result at head; restore it, or add an [[accept]] or [[exclude]] entry to .benchrun.toml&#xA;Network: it runs at base and skips at head; make it run, or add an [[accept]] or [[exclude]] entry to .benchrun.toml</error>
  </testcase>
 </testsuite>
 <testsuite name="example.com/m" tests="27" failures="4" errors="0" skipped="7">
  <testcase classname="example.com/m" name="Steady ns/op">
   <system-out>same: time +0.5% (120 ns → 121 ns), interval [-0.5%, +1.5%]</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Steady B/op">
   <system-out>same: bytes 0 B → 0 B</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Steady allocs/op">
   <system-out>same: allocations 0 → 0</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Encode/size=64 ns/op">
   <system-out>better: time -50% (900 ns → 450 ns), interval [-50.5%, -49.5%]</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Encode/size=64 B/op">
   <failure message="worse: bytes +100% (64 B → 128 B), interval [+98.0%, +102%]">worse: bytes +100% (64 B → 128 B), interval [+98.0%, +102%]</failure>
  </testcase>
  <testcase classname="example.com/m" name="Encode/size=64 allocs/op">
   <system-out>same: allocations 0.0% (1 → 1), interval [-1.0%, +1.0%]</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Decode/size=64 ns/op">
   <system-out>better: time -30% (2.00 µs → 1.40 µs), interval [-30.7%, -29.3%]</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Decode/size=64 B/op">
   <system-out>same: bytes 0 B → 0 B</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Decode/size=64 allocs/op">
   <system-out>same: allocations 0 → 0</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Noisy ns/op">
   <skipped message="unclear, lacks evidence: time +2.0% (5.00 ms → 5.14 ms), interval [-10.2%, +14.2%]">unclear, lacks evidence: time +2.0% (5.00 ms → 5.14 ms), interval [-10.2%, +14.2%]&#xA;the samples cannot rule out a loss of 10% in time; raise -budget, or give it a [[rule]] with threshold = &#34;15%&#34; in .benchrun.toml</skipped>
  </testcase>
  <testcase classname="example.com/m" name="Noisy B/op">
   <system-out>same: bytes 0 B → 0 B</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Noisy allocs/op">
   <system-out>same: allocations 0 → 0</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Checksum ns/op">
   <failure message="worse: time +24% (11.2 µs → 13.9 µs), interval [+22.8%, +25.2%]">worse: time +24% (11.2 µs → 13.9 µs), interval [+22.8%, +25.2%]&#xA;+24% · checksum (hash.go:41) +2.7 µs/op · touched by the patch&#xA;also · (*Buffer).grow (buffer.go:7) -120 ns/op</failure>
  </testcase>
  <testcase classname="example.com/m" name="Checksum B/op">
   <failure message="worse: bytes 0 B → 48 B">worse: bytes 0 B → 48 B</failure>
  </testcase>
  <testcase classname="example.com/m" name="Checksum allocs/op">
   <failure message="worse: allocations 0 → 1">worse: allocations 0 → 1&#xA;allocations · pad[go.shape.*example.com/m.T] (hash.go:12) +1 alloc/op</failure>
  </testcase>
  <testcase classname="example.com/m" name="Emptied ns/op">
   <skipped message="suspect: time 0.00600× (50.0 ns → 0.300 ns), interval [0.00528×, 0.00672×]">suspect: time 0.00600× (50.0 ns → 0.300 ns), interval [0.00528×, 0.00672×]&#xA;suspect: head takes no longer than an empty loop, so its work was probably optimised away; keep the result alive, or use b.Loop</skipped>
  </testcase>
  <testcase classname="example.com/m" name="Emptied B/op">
   <system-out>same: bytes 0 B → 0 B</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Emptied allocs/op">
   <system-out>same: allocations 0 → 0</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Verify ns/op">
   <system-out>worse, accepted: time +10% (300 ns → 330 ns), interval [+8.9%, +11.1%]&#xA;accepted: constant-time compare</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Verify B/op">
   <system-out>same: bytes 0 B → 0 B</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Verify allocs/op">
   <system-out>same: allocations 0 → 0</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Gone ns/op">
   <skipped message="removed, lacks evidence">removed, lacks evidence&#xA;it is gone, and base&#39;s version gave no result at head; restore it, or add an [[accept]] or [[exclude]] entry to .benchrun.toml</skipped>
  </testcase>
  <testcase classname="example.com/m" name="New ns/op">
   <system-out>added: 75.0 ns</system-out>
  </testcase>
  <testcase classname="example.com/m" name="Network ns/op">
   <skipped message="newly skipped, lacks evidence">newly skipped, lacks evidence&#xA;it runs at base and skips at head; make it run, or add an [[accept]] or [[exclude]] entry to .benchrun.toml&#xA;newly skipped: it runs at base&#xA;no network</skipped>
  </testcase>
  <testcase classname="example.com/m" name="Shrunk ns/op">
   <skipped message="edited: time 1.00 µs → 280 ns">edited: time 1.00 µs → 280 ns</skipped>
  </testcase>
  <testcase classname="example.com/m" name="Shrunk B/op">
   <skipped message="edited: bytes 0 B → 0 B">edited: bytes 0 B → 0 B</skipped>
  </testcase>
  <testcase classname="example.com/m" name="Shrunk allocs/op">
   <skipped message="edited: allocations 0 → 0">edited: allocations 0 → 0</skipped>
  </testcase>
 </testsuite>
 <testsuite name="example.com/m/other" tests="1" failures="0" errors="0" skipped="0">
  <testcase classname="example.com/m/other" name="Idle ns/op">
   <system-out>unaffected</system-out>
  </testcase>
 </testsuite>
</testsuites>
