; --target ptx --steps clean-up
; An int that goes up by a size_t stays an int.

; CHECK: phi i32
; CHECK-NOT: phi i64
; CHECK: add i32
target datalayout = "e-i64:64-n8:16:32:64"

define void @kernel(ptr %closure) {
entry:
  %data = load ptr, ptr %closure
  %end = load i32, ptr %data
  %id = call i64 @__spoke_global_id(i32 0)
  %first = trunc i64 %id to i32
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %end
  br i1 %more, label %body, label %done
body:
  %index = mul nsw i32 %i, 3
  %offset = sext i32 %index to i64
  %place = getelementptr i32, ptr %data, i64 %offset
  store i32 0, ptr %place
  %size = call i64 @__spoke_global_size(i32 0)
  %wide = sext i32 %i to i64
  %sum = add i64 %wide, %size
  %next = trunc i64 %sum to i32
  br label %loop
done:
  ret void
}

declare i64 @__spoke_global_id(i32)
declare i64 @__spoke_global_size(i32)
