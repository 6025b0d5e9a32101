<abi-corpus version='2.1' soname='libnumparity-main.so.0'>
  <elf-function-symbols>
    <elf-symbol name='main' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_add_products' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_clear' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_deserialize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_merge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_round' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_round_quotient' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_round_sqrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_accumulator_serialize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_allgather' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_allreduce' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_allreduce_accumulator' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_allreduce_max' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_allreduce_partials' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_alltoall' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_axis_index' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_axis_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_barrier' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_bits' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_broadcast' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_check_close_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_communicator' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_compare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_compare_views' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_convert' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_allocate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_dot' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_gemm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_gemm_workspace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_norm2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_scatter_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_scatter_add_workspace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_sum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_sum_axis' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_sum_axis_workspace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_sum_buffers' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_cuda_sum_workspace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_dot' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_dot_f32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_dot_f64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_dtype_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_dtype_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_fail' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_fill_normal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_fill_uniform' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_gemm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_gemv' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_golden_path' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_golden_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_main' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_mean' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_next_batch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_norm2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_normal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_add_axis' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_add_gemm' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_add_scatter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_clear' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_merge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_partials_round' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_perturb' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_rank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_receive' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_record' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_record_digests' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_record_part' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_recording_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_recording_add_change' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_recording_add_mean' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_recording_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_recording_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_recording_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_recording_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_reduce_scatter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_reduce_scatter_partials' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_register_test_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_report_render' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_report_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_exit_status' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_find' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_first' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_number' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_tensor_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_result_warning' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_run_status' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_scatter_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_seed' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_send' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_add_number' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_add_opened' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_add_setting' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_add_shard' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_set_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_setting' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_setting_choice' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_setting_dtype' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_setting_flag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_setting_int' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_setting_real' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_setting_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_split' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_split_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_sum' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_sum_axis' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_sum_f32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_sum_f64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_sum_squares' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_uniform' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_view_from_dlpack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_view_from_dlpack_versioned' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='parity_world_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='accumulator.c' language='LANG_C11'>
    <function-decl name='parity_allreduce_accumulator' mangled-name='parity_allreduce_accumulator' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_allreduce_accumulator'>
      <parameter type-id='80f4b756'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='collectives.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde'/>
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c'/>
    <function-decl name='parity_allreduce' mangled-name='parity_allreduce' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_allreduce'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_allreduce_max' mangled-name='parity_allreduce_max' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_allreduce_max'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_reduce_scatter' mangled-name='parity_reduce_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_reduce_scatter'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_allgather' mangled-name='parity_allgather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_allgather'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_alltoall' mangled-name='parity_alltoall' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_alltoall'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_broadcast' mangled-name='parity_broadcast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_broadcast'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_barrier' mangled-name='parity_barrier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_barrier'>
      <parameter type-id='80f4b756'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='communicator.c' language='LANG_C11'>
    <function-decl name='parity_communicator' mangled-name='parity_communicator' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_communicator'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='messages.c' language='LANG_C11'>
    <function-decl name='parity_send' mangled-name='parity_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_send'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_receive' mangled-name='parity_receive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_receive'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='partials.c' language='LANG_C11'>
    <function-decl name='parity_allreduce_partials' mangled-name='parity_allreduce_partials' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_allreduce_partials'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_reduce_scatter_partials' mangled-name='parity_reduce_scatter_partials' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_reduce_scatter_partials'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='batches.c' language='LANG_C11'>
    <class-decl name='parity_range' size-in-bits='128' is-struct='yes' visibility='default' id='5d11cec6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='first' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_range' type-id='5d11cec6' id='69bf61df'/>
    <pointer-type-def type-id='69bf61df' size-in-bits='64' id='c02fea9c'/>
    <function-decl name='parity_next_batch' mangled-name='parity_next_batch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_next_batch'>
      <parameter type-id='69bf61df'/>
      <parameter type-id='c02fea9c'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='inputs.c' language='LANG_C11'>
    <function-decl name='parity_seed' mangled-name='parity_seed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_seed'>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='parity_bits' mangled-name='parity_bits' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_bits'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='parity_uniform' mangled-name='parity_uniform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_uniform'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='parity_normal' mangled-name='parity_normal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_normal'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='parity_fill_normal' mangled-name='parity_fill_normal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_fill_normal'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_fill_uniform' mangled-name='parity_fill_uniform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_fill_uniform'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_perturb' mangled-name='parity_perturb' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_perturb'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='position.c' language='LANG_C11'>
    <function-decl name='parity_rank' mangled-name='parity_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_rank'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='parity_world_size' mangled-name='parity_world_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_world_size'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='parity_axis_size' mangled-name='parity_axis_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_axis_size'>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='parity_axis_index' mangled-name='parity_axis_index' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_axis_index'>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='parity_split' mangled-name='parity_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_split'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='69bf61df'/>
    </function-decl>
    <function-decl name='parity_split_at' mangled-name='parity_split_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_split_at'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='69bf61df'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='record.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='80f4b756' size-in-bits='1024' id='35edadc3'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9da381c4' size-in-bits='1024' id='0a5bb98a'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b59d7dce' size-in-bits='1024' id='ea00b2b2'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <class-decl name='parity_record_options' size-in-bits='5632' is-struct='yes' visibility='default' id='4243a355'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pointer_dtype' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='spelling' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='array_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='shape' type-id='ea00b2b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='split' type-id='35edadc3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='offset' type-id='ea00b2b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3328'>
        <var-decl name='count' type-id='ea00b2b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4352'>
        <var-decl name='ndim' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4384'>
        <var-decl name='dtype' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4416'>
        <var-decl name='samples' type-id='ee21e71c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4480'>
        <var-decl name='sample_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4544'>
        <var-decl name='strides' type-id='0a5bb98a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5568'>
        <var-decl name='one_based' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_record_options' type-id='4243a355' id='5461fb66'/>
    <qualified-type-def type-id='5461fb66' const='yes' id='6d764876'/>
    <pointer-type-def type-id='6d764876' size-in-bits='64' id='ad33e8d4'/>
    <function-decl name='parity_record' mangled-name='parity_record' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_record'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='ad33e8d4'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_record_part' mangled-name='parity_record_part' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_record_part'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='505bed1a'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='settings.c' language='LANG_C11'>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <function-decl name='parity_setting' mangled-name='parity_setting' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_setting'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='parity_setting_int' mangled-name='parity_setting_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_setting_int'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9da381c4'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='parity_setting_size' mangled-name='parity_setting_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_setting_size'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='parity_setting_real' mangled-name='parity_setting_real' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_setting_real'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='parity_setting_flag' mangled-name='parity_setting_flag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_setting_flag'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='parity_setting_dtype' mangled-name='parity_setting_dtype' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_setting_dtype'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f45d2a52'/>
      <return type-id='f45d2a52'/>
    </function-decl>
    <function-decl name='parity_setting_choice' mangled-name='parity_setting_choice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_setting_choice'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='13956559'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='state.c' language='LANG_C11'>
    <type-decl name='variadic parameter type' id='2c1145c5'/>
    <function-decl name='parity_fail' mangled-name='parity_fail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_fail'>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_run_status' mangled-name='parity_run_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_run_status'>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_set_state' mangled-name='parity_set_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_state'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_state' mangled-name='parity_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_state'>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='parity_alloc' mangled-name='parity_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_alloc'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='step.c' language='LANG_C11'>
    <function-decl name='parity_step' mangled-name='parity_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_step'>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_record_digests' mangled-name='parity_record_digests' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_record_digests'>
      <parameter type-id='b59d7dce'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='version.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='parity_version' mangled-name='parity_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_version'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='public.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='16352' id='01c9a98f'>
      <subrange length='2044' type-id='f0981eeb' id='a513c527'/>
    </array-type-def>
    <enum-decl name='parity_status' id='dd8820b0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='PARITY_OK' value='0'/>
      <enumerator name='PARITY_BAD_ARGUMENT' value='1'/>
      <enumerator name='PARITY_BAD_LAYOUT' value='2'/>
      <enumerator name='PARITY_BAD_POLICY' value='3'/>
      <enumerator name='PARITY_BAD_FILE' value='4'/>
      <enumerator name='PARITY_NO_MEMORY' value='5'/>
      <enumerator name='PARITY_UNAVAILABLE' value='6'/>
      <enumerator name='PARITY_SYSTEM_ERROR' value='7'/>
      <enumerator name='PARITY_DEVICE_ERROR' value='8'/>
      <enumerator name='PARITY_RANK_ERROR' value='9'/>
    </enum-decl>
    <class-decl name='parity_error' size-in-bits='16384' is-struct='yes' visibility='default' id='f4f2fd7d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='8a71179c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='message' type-id='01c9a98f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_error' type-id='f4f2fd7d' id='bf666794'/>
    <typedef-decl name='parity_status' type-id='dd8820b0' id='8a71179c'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='bf666794' size-in-bits='64' id='14f5bdcd'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='parity_cuda_allocate' mangled-name='parity_cuda_allocate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_allocate'>
      <parameter type-id='63e171df'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_cuda_free' mangled-name='parity_cuda_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_free'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_cuda_copy' mangled-name='parity_cuda_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_copy'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='accumulator.c' language='LANG_C11'>
    <enum-decl name='parity_dtype' id='c1f576be'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='PARITY_NO_DTYPE' value='0'/>
      <enumerator name='PARITY_F64' value='1'/>
      <enumerator name='PARITY_F32' value='2'/>
      <enumerator name='PARITY_F16' value='3'/>
      <enumerator name='PARITY_BF16' value='4'/>
      <enumerator name='PARITY_F8_E4M3' value='5'/>
      <enumerator name='PARITY_F8_E5M2' value='6'/>
      <enumerator name='PARITY_I8' value='7'/>
      <enumerator name='PARITY_I16' value='8'/>
      <enumerator name='PARITY_I32' value='9'/>
      <enumerator name='PARITY_I64' value='10'/>
      <enumerator name='PARITY_U8' value='11'/>
      <enumerator name='PARITY_U16' value='12'/>
      <enumerator name='PARITY_U32' value='13'/>
      <enumerator name='PARITY_U64' value='14'/>
      <enumerator name='PARITY_BOOL' value='15'/>
      <enumerator name='PARITY_C64' value='16'/>
      <enumerator name='PARITY_C128' value='17'/>
      <enumerator name='PARITY_F8_E4M3FNUZ' value='18'/>
      <enumerator name='PARITY_F8_E5M2FNUZ' value='19'/>
      <enumerator name='PARITY_F8_E8M0' value='20'/>
      <enumerator name='PARITY_F4_E2M1' value='21'/>
      <enumerator name='PARITY_C32' value='22'/>
    </enum-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='parity_dtype' type-id='c1f576be' id='f45d2a52'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <function-decl name='parity_accumulator_create' mangled-name='parity_accumulator_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_create'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_accumulator_destroy' mangled-name='parity_accumulator_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_destroy'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_accumulator_clear' mangled-name='parity_accumulator_clear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_clear'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_accumulator_add' mangled-name='parity_accumulator_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_add'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_accumulator_add_products' mangled-name='parity_accumulator_add_products' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_add_products'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_accumulator_merge' mangled-name='parity_accumulator_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_merge'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_accumulator_round' mangled-name='parity_accumulator_round' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_round'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_accumulator_round_quotient' mangled-name='parity_accumulator_round_quotient' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_round_quotient'>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_accumulator_round_sqrt' mangled-name='parity_accumulator_round_sqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_round_sqrt'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_accumulator_serialize' mangled-name='parity_accumulator_serialize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_serialize'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='parity_accumulator_deserialize' mangled-name='parity_accumulator_deserialize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_accumulator_deserialize'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='arrays.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='parity_matrix' size-in-bits='256' is-struct='yes' visibility='default' id='1833b580'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dtype' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ld' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='transposed' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='parity_matrix' type-id='1833b580' id='3099313f'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <function-decl name='parity_sum_axis' mangled-name='parity_sum_axis' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_sum_axis'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_scatter_add' mangled-name='parity_scatter_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_scatter_add'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_gemm' mangled-name='parity_gemm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_gemm'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='3099313f'/>
      <parameter type-id='3099313f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_gemv' mangled-name='parity_gemv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_gemv'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='3099313f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='partials.c' language='LANG_C11'>
    <function-decl name='parity_partials_add' mangled-name='parity_partials_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_add'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_partials_add_axis' mangled-name='parity_partials_add_axis' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_add_axis'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_partials_add_scatter' mangled-name='parity_partials_add_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_add_scatter'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_partials_add_gemm' mangled-name='parity_partials_add_gemm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_add_gemm'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='3099313f'/>
      <parameter type-id='3099313f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_partials_merge' mangled-name='parity_partials_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_merge'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_partials_round' mangled-name='parity_partials_round' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_round'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='vectors.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <function-decl name='parity_sum_f64' mangled-name='parity_sum_f64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_sum_f64'>
      <parameter type-id='a6370261'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='parity_sum_f32' mangled-name='parity_sum_f32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_sum_f32'>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='parity_dot_f64' mangled-name='parity_dot_f64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_dot_f64'>
      <parameter type-id='a6370261'/>
      <parameter type-id='a6370261'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='parity_dot_f32' mangled-name='parity_dot_f32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_dot_f32'>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='parity_sum' mangled-name='parity_sum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_sum'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_mean' mangled-name='parity_mean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_mean'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_dot' mangled-name='parity_dot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_dot'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_sum_squares' mangled-name='parity_sum_squares' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_sum_squares'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_norm2' mangled-name='parity_norm2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_norm2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='axis.c' language='LANG_C11'>
    <class-decl name='parity_cuda_options' size-in-bits='320' is-struct='yes' visibility='default' id='da1c171b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='stream' type-id='075513f9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='workspace' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='workspace_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='blocks' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='threads' type-id='f0981eec' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_cuda_options' type-id='da1c171b' id='105c600c'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <pointer-type-def type-id='20f43441' size-in-bits='64' id='075513f9'/>
    <qualified-type-def type-id='105c600c' const='yes' id='fa9125fc'/>
    <pointer-type-def type-id='fa9125fc' size-in-bits='64' id='487e8fe2'/>
    <class-decl name='CUstream_st' is-struct='yes' visibility='default' is-declaration-only='yes' id='20f43441'/>
    <function-decl name='parity_cuda_sum_axis_workspace' mangled-name='parity_cuda_sum_axis_workspace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_sum_axis_workspace'>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='parity_cuda_sum_axis' mangled-name='parity_cuda_sum_axis' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_sum_axis'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='487e8fe2'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='buffers.c' language='LANG_C11'>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <function-decl name='parity_cuda_sum_buffers' mangled-name='parity_cuda_sum_buffers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_sum_buffers'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='487e8fe2'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='gemm.c' language='LANG_C11'>
    <function-decl name='parity_cuda_gemm' mangled-name='parity_cuda_gemm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_gemm'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='3099313f'/>
      <parameter type-id='3099313f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='487e8fe2'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='gemm_bounded.c' language='LANG_C11'>
    <function-decl name='parity_cuda_gemm_workspace' mangled-name='parity_cuda_gemm_workspace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_gemm_workspace'>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='scatter.c' language='LANG_C11'>
    <function-decl name='parity_cuda_scatter_add_workspace' mangled-name='parity_cuda_scatter_add_workspace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_scatter_add_workspace'>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='parity_cuda_scatter_add' mangled-name='parity_cuda_scatter_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_scatter_add'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='487e8fe2'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='whole.c' language='LANG_C11'>
    <function-decl name='parity_cuda_sum_workspace' mangled-name='parity_cuda_sum_workspace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_sum_workspace'>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='parity_cuda_sum' mangled-name='parity_cuda_sum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_sum'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='487e8fe2'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_cuda_dot' mangled-name='parity_cuda_dot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_dot'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='487e8fe2'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_cuda_norm2' mangled-name='parity_cuda_norm2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_cuda_norm2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='487e8fe2'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='partials.c' language='LANG_C11'>
    <function-decl name='parity_partials_create' mangled-name='parity_partials_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_create'>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_partials_destroy' mangled-name='parity_partials_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_destroy'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_partials_clear' mangled-name='parity_partials_clear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_partials_clear'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='convert.c' language='LANG_C11'>
    <function-decl name='parity_convert' mangled-name='parity_convert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_convert'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='dtype.c' language='LANG_C11'>
    <function-decl name='parity_dtype_size' mangled-name='parity_dtype_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_dtype_size'>
      <parameter type-id='f45d2a52'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='parity_dtype_name' mangled-name='parity_dtype_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_dtype_name'>
      <parameter type-id='f45d2a52'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='compare.c' language='LANG_C11'>
    <class-decl name='parity_compare_options' size-in-bits='1152' is-struct='yes' visibility='default' id='90920745'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size_' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='policy' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='policy_file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='rules' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='atol' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='rtol' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='masks' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='align' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='hardware' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='compute' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='perturbed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='cast' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='840'>
        <var-decl name='strict' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='848'>
        <var-decl name='ordered' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='threads' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='test' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='progress' type-id='8e618528' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='parity_view' size-in-bits='2368' is-struct='yes' visibility='default' id='f8072ee4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size_' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dtype' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='ndim' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shape' type-id='ea00b2b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='strides' type-id='0a5bb98a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='broadcast' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2248'>
        <var-decl name='packed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2256'>
        <var-decl name='one_based' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='stream' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_compare_options' type-id='90920745' id='5d81baec'/>
    <typedef-decl name='parity_view' type-id='f8072ee4' id='c0743f7b'/>
    <pointer-type-def type-id='5c15e3d6' size-in-bits='64' id='8e618528'/>
    <qualified-type-def type-id='5d81baec' const='yes' id='3a349bdc'/>
    <pointer-type-def type-id='3a349bdc' size-in-bits='64' id='96d18442'/>
    <qualified-type-def type-id='c0743f7b' const='yes' id='b97bf14b'/>
    <pointer-type-def type-id='b97bf14b' size-in-bits='64' id='5f1cfbb3'/>
    <function-decl name='parity_compare' mangled-name='parity_compare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_compare'>
      <parameter type-id='96d18442'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_compare_views' mangled-name='parity_compare_views' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_compare_views'>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='96d18442'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='5c15e3d6'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='c894953d'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='dlpack.c' language='LANG_C11'>
    <pointer-type-def type-id='c0743f7b' size-in-bits='64' id='eafbfc32'/>
    <function-decl name='parity_view_from_dlpack' mangled-name='parity_view_from_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_view_from_dlpack'>
      <parameter type-id='eafbfc32'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_view_from_dlpack_versioned' mangled-name='parity_view_from_dlpack_versioned' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_view_from_dlpack_versioned'>
      <parameter type-id='eafbfc32'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='recording.c' language='LANG_C11'>
    <class-decl name='parity_recording_options' size-in-bits='256' is-struct='yes' visibility='default' id='a20a09dd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size_' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='ranks' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buckets' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='whole' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='200'>
        <var-decl name='refuses_steps' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_recording_options' type-id='a20a09dd' id='7e7a44f4'/>
    <qualified-type-def type-id='7e7a44f4' const='yes' id='97b73ba4'/>
    <pointer-type-def type-id='97b73ba4' size-in-bits='64' id='6372c08a'/>
    <function-decl name='parity_recording_open' mangled-name='parity_recording_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_recording_open'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6372c08a'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_recording_add' mangled-name='parity_recording_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_recording_add'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_recording_add_change' mangled-name='parity_recording_add_change' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_recording_add_change'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_recording_add_mean' mangled-name='parity_recording_add_mean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_recording_add_mean'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_recording_step' mangled-name='parity_recording_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_recording_step'>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_recording_finish' mangled-name='parity_recording_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_recording_finish'>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_recording_destroy' mangled-name='parity_recording_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_recording_destroy'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='report.c' language='LANG_C11'>
    <enum-decl name='parity_format' id='e03b8d5d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='PARITY_FORMAT_TEXT' value='0'/>
      <enumerator name='PARITY_FORMAT_VERBOSE' value='1'/>
      <enumerator name='PARITY_FORMAT_JSON' value='2'/>
      <enumerator name='PARITY_FORMAT_JUNIT' value='3'/>
      <enumerator name='PARITY_FORMAT_HTML' value='4'/>
      <enumerator name='PARITY_FORMAT_MARKDOWN' value='5'/>
    </enum-decl>
    <typedef-decl name='parity_format' type-id='e03b8d5d' id='470b91b1'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <function-decl name='parity_report_render' mangled-name='parity_report_render' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_report_render'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='470b91b1'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='parity_report_write' mangled-name='parity_report_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_report_write'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='470b91b1'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='result.c' language='LANG_C11'>
    <function-decl name='parity_result_destroy' mangled-name='parity_result_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_destroy'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_result_exit_status' mangled-name='parity_result_exit_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_exit_status'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='parity_result_text' mangled-name='parity_result_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_text'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='parity_result_warning' mangled-name='parity_result_warning' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_warning'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='parity_result_kind' mangled-name='parity_result_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_kind'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='parity_result_first' mangled-name='parity_result_first' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_first'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='parity_result_tensor_count' mangled-name='parity_result_tensor_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_tensor_count'>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='parity_result_find' mangled-name='parity_result_find' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_find'>
      <parameter type-id='80f4b756'/>
      <return type-id='b59d7dce'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='result_figures.c' language='LANG_C11'>
    <function-decl name='parity_result_string' mangled-name='parity_result_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_string'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='parity_result_number' mangled-name='parity_result_number' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_result_number'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='set.c' language='LANG_C11'>
    <function-decl name='parity_set_add' mangled-name='parity_set_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_add'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_set_add_shard' mangled-name='parity_set_add_shard' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_add_shard'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_set_add_number' mangled-name='parity_set_add_number' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_add_number'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5f1cfbb3'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_set_add_setting' mangled-name='parity_set_add_setting' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_add_setting'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_set_create' mangled-name='parity_set_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_create'>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='parity_set_destroy' mangled-name='parity_set_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_destroy'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='set_add_opened.c' language='LANG_C11'>
    <function-decl name='parity_set_add_opened' mangled-name='parity_set_add_opened' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_add_opened'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='set_open.c' language='LANG_C11'>
    <class-decl name='parity_open_options' size-in-bits='1280' is-struct='yes' visibility='default' id='f22ba700'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size_' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dtype' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='ndim' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='shape' type-id='ea00b2b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='column_major' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1160'>
        <var-decl name='big_endian' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1168'>
        <var-decl name='follow_links' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='policy_file' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_open_options' type-id='f22ba700' id='fffe087b'/>
    <qualified-type-def type-id='fffe087b' const='yes' id='ac1c70ab'/>
    <pointer-type-def type-id='ac1c70ab' size-in-bits='64' id='71c51b13'/>
    <function-decl name='parity_set_open' mangled-name='parity_set_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_open'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='71c51b13'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='set_save.c' language='LANG_C11'>
    <class-decl name='parity_save_options' size-in-bits='384' is-struct='yes' visibility='default' id='0a5ba6f1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size_' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='hardware' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ordered' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='136'>
        <var-decl name='digests' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ranks' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='buckets' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='masks' type-id='13956559' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_save_options' type-id='0a5ba6f1' id='c026f29e'/>
    <qualified-type-def type-id='c026f29e' const='yes' id='f56615ae'/>
    <pointer-type-def type-id='f56615ae' size-in-bits='64' id='d3b3decc'/>
    <function-decl name='parity_set_save' mangled-name='parity_set_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_set_save'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='d3b3decc'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='8a71179c'/>
    </function-decl>
    <function-decl name='parity_golden_path' mangled-name='parity_golden_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_golden_path'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='13956559'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='26a90f95'/>
    </function-decl>
    <function-decl name='parity_golden_update' mangled-name='parity_golden_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_golden_update'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='d3b3decc'/>
      <parameter type-id='14f5bdcd'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='close.c' language='LANG_C11'>
    <class-decl name='parity_close_options' size-in-bits='1280' is-struct='yes' visibility='default' id='44d51626'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size_' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='policy' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dtype' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='candidate_dtype' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='shape' type-id='ea00b2b2' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_close_options' type-id='44d51626' id='322d6c57'/>
    <qualified-type-def type-id='322d6c57' const='yes' id='ea801ce7'/>
    <pointer-type-def type-id='ea801ce7' size-in-bits='64' id='f4ad56b7'/>
    <function-decl name='parity_check_close_' mangled-name='parity_check_close_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_check_close_'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f45d2a52'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f4ad56b7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='main.c' language='LANG_C11'>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <function-decl name='parity_main' mangled-name='parity_main' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_main'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='9b23c9ad'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='main' mangled-name='main' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='main'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='9b23c9ad'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='registry.c' language='LANG_C11'>
    <enum-decl name='parity_invariant' id='e78bf902'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='PARITY_NO_INVARIANT' value='0'/>
      <enumerator name='PARITY_SAME_ON_RERUN' value='1'/>
      <enumerator name='PARITY_SAME_FOR_ANY_THREADS' value='2'/>
      <enumerator name='PARITY_SAME_IN_ANY_BATCH' value='3'/>
    </enum-decl>
    <class-decl name='parity_test' size-in-bits='1920' is-struct='yes' visibility='default' id='8be3e111'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size_' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='suite_' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name_' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='file_' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='line_' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='setup' type-id='953b12f8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='workload' type-id='953b12f8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='teardown' type-id='953b12f8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='command' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='baseline_command' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='layouts' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='baseline' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='params' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='policy' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='timeout' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='invariant' type-id='fb184e2e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='golden' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='memory' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='gpu_memory' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='gpus' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1312'>
        <var-decl name='compute_capability' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='tags' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='skip' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='expect_failure' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='expect_diagnosis' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='compute' type-id='f45d2a52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='reference' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='compiler_' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='golden_digests' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='observe_' type-id='5895a8d4' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='parity_invariant' type-id='e78bf902' id='fb184e2e'/>
    <typedef-decl name='parity_test' type-id='8be3e111' id='06d76612'/>
    <pointer-type-def type-id='c894953d' size-in-bits='64' id='d8e6b335'/>
    <qualified-type-def type-id='06d76612' const='yes' id='c7be6202'/>
    <pointer-type-def type-id='c7be6202' size-in-bits='64' id='98b484f8'/>
    <pointer-type-def type-id='ee076206' size-in-bits='64' id='953b12f8'/>
    <pointer-type-def type-id='5c3c2102' size-in-bits='64' id='5895a8d4'/>
    <function-decl name='parity_register_test_' mangled-name='parity_register_test_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='parity_register_test_'>
      <parameter type-id='98b484f8'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='5c3c2102'>
      <parameter type-id='d8e6b335'/>
      <parameter type-id='d8e6b335'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
