; --target spirv --steps integers
; An integer of an odd width is held in a wider one, and still wraps.

; CHECK-NOT: i24
; CHECK: [[SQUARE:%.*]] = mul i32
; CHECK: [[HIGH:%.*]] = shl i32 [[SQUARE]], 8
; CHECK: lshr i32 [[HIGH]], 8
; CHECK-NOT: i24
define void @kernel(ptr %closure) {
  %word = load i32, ptr %closure
  %odd = trunc i32 %word to i24
  %square = mul i24 %odd, %odd
  %back = zext i24 %square to i32
  store i32 %back, ptr %closure
  ret void
}
