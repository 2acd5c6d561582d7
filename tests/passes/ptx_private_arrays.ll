; --target ptx --global-size 1000000 --steps retarget,kernel-function,ptx-optimise,private-arrays
; A small array moves to shared memory, where threads are an odd number of words apart. A large one stays.

; CHECK-NOT: alloca [4 x i32]
; CHECK-DAG: mul i32 {{.*}}, 20
; CHECK-DAG: alloca [400 x i32]
; CHECK: store i32 1, ptr addrspace(3)
; CHECK: load i32, ptr addrspace(3)
; CHECK: private arrays are kept in shared memory
define void @kernel(ptr %closure) {
  %small = alloca [4 x i32]
  %large = alloca [400 x i32]
  %data = load ptr, ptr %closure
  %index = load i32, ptr %data
  %in_small = getelementptr i32, ptr %small, i32 %index
  %in_large = getelementptr i32, ptr %large, i32 %index
  %other = lshr i32 %index, 8
  %of_small = getelementptr i32, ptr %small, i32 %other
  %of_large = getelementptr i32, ptr %large, i32 %other
  store i32 1, ptr %in_small
  store i32 2, ptr %in_large
  %a = load i32, ptr %of_small
  %b = load i32, ptr %of_large
  %sum = add i32 %a, %b
  store i32 %sum, ptr %data
  ret void
}
