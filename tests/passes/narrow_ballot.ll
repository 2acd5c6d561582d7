; --target cpu --steps load
; The ballot of format version 1 is the low half of today's.

; CHECK: [[WIDE:%.*]] = call i64 @__spoke_ballot64(i1 true)
; CHECK: [[LOW:%.*]] = trunc i64 [[WIDE]] to i32
; CHECK: store i32 [[LOW]]
define void @kernel(ptr %closure) {
  %votes = call i32 @__spoke_ballot(i1 true)
  store i32 %votes, ptr %closure
  ret void
}

declare i32 @__spoke_ballot(i1)
