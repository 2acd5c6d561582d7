; --target ptx --steps retarget,unroll,ptx-finish
; After unrolling, a load is known to start an aligned run.

; CHECK: load {{.*}} ptr addrspace(1) {{.*}}, align 16
define void @kernel(ptr %closure) {
entry:
  %generic = load ptr, ptr %closure, !align !0, !noundef !{}
  %data = addrspacecast ptr %generic to ptr addrspace(1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %place = getelementptr inbounds float, ptr addrspace(1) %data, i64 %i
  %value = load float, ptr addrspace(1) %place, align 4
  %total = fadd float %sum, %value
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 4096
  br i1 %more, label %loop, label %done
done:
  store float %total, ptr addrspace(1) %data, align 4
  ret void
}

!0 = !{i64 16}
