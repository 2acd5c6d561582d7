; --target ptx --kind nd_range --local-size 64 --small-range --steps geometry
; What the variant fixes is a constant, and the rest gets a range.

; CHECK: %id = call range(i64 0, 64) i64 @__spoke_local_id(i32 0)
; CHECK: %votes = call range(i64 0, 4294967296) i64 @__spoke_ballot64
; CHECK: store i64 64,
; CHECK: store i64 0,
; CHECK: specialised for a work-group size of 64 x 1 x 1
define void @kernel(ptr %closure) {
  %id = call i64 @__spoke_local_id(i32 0)
  %votes = call i64 @__spoke_ballot64(i1 true)
  %size = call i64 @__spoke_local_size(i32 0)
  %row = call i64 @__spoke_local_id(i32 1)
  store i64 %size, ptr %closure
  store i64 %row, ptr %closure
  ret void
}

declare i64 @__spoke_local_id(i32)
declare i64 @__spoke_local_size(i32)
declare i64 @__spoke_ballot64(i1)
