; --target ptx --global-size 1024 --multiprocessors 100 --steps retarget,load-ahead
; A small launch's loop loads for its next trip, but not past its last, and not what it may have stored.

; CHECK: load i32
; CHECK: sum:
; CHECK: [[STEP:%.*]] = select i1 {{.*}}, i64 0, i64 4
; CHECK: [[NEXT:%.*]] = getelementptr i8, ptr addrspace(1) {{.*}}, i64 [[STEP]]
; CHECK: load i32
; CHECK-NOT: %value = load
; CHECK: update:
; CHECK: %old = load i32
define void @kernel(ptr %closure) {
entry:
  %data = load ptr addrspace(1), ptr %closure
  br label %sum
sum:
  %i = phi i64 [ 0, %entry ], [ %next_i, %sum ]
  %total = phi i32 [ 0, %entry ], [ %more, %sum ]
  %from = getelementptr i32, ptr addrspace(1) %data, i64 %i
  %value = load i32, ptr addrspace(1) %from
  %more = add i32 %total, %value
  %next_i = add i64 %i, 1
  %summed = icmp eq i64 %next_i, 100
  br i1 %summed, label %update, label %sum
update:
  %j = phi i64 [ 0, %sum ], [ %next_j, %update ]
  %place = getelementptr i32, ptr addrspace(1) %data, i64 %j
  %old = load i32, ptr addrspace(1) %place
  %to = getelementptr i32, ptr addrspace(1) %data, i32 %old
  store i32 %more, ptr addrspace(1) %to
  %next_j = add i64 %j, 1
  %updated = icmp eq i64 %next_j, 100
  br i1 %updated, label %done, label %update
done:
  ret void
}
