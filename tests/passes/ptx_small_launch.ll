; --target ptx --kind nd_range --local-size 256 --global-size 1024 --multiprocessors 100 --steps retarget,kernel-function
; Four work-groups would leave most multiprocessors idle, so each warp becomes a block, with all the registers.

; CHECK: urem i64 {{.*}}, 8
; CHECK: "nvvm.minctasm"="1" "nvvm.reqntid"="32,1,1"
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__spoke_local_id(i32 0)
  store i64 %id, ptr %data
  ret void
}

declare i64 @__spoke_local_id(i32)
