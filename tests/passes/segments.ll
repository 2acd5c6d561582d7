; --target cpu --kind nd_range --steps segments
; Where the lanes run in step, a segment's shuffle is the sub-group's.

; CHECK: call i32 @__spoke_shuffle32(i32 5, i32 2)
; CHECK-NOT: call {{.*}}segment
define void @kernel(ptr %closure) {
  %got = call i32 @__spoke_segment_shuffle(i32 5, i32 2, i64 15)
  store i32 %got, ptr %closure
  ret void
}

declare i32 @__spoke_segment_shuffle(i32, i32, i64)
