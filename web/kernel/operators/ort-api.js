// Places in `OrtApi`, which no release changes.

/** The functions that we call: each one's place, and its number of parameters. */
export const FUNCTIONS = {
  CreateStatus: [0, 2],
  GetErrorMessage: [2, 1],
  CreateCustomOpDomain: [26, 2],
  CustomOpDomain_Add: [27, 2],
  AddCustomOpDomain: [28, 2],
  GetTensorMutableData: [51, 2],
  KernelInfoGetAttribute_float: [85, 3],
  KernelInfoGetAttribute_int64: [86, 3],
  KernelContext_GetInput: [90, 3],
  KernelContext_GetOutput: [91, 5],
  ReleaseStatus: [93, 1],
  AddInitializer: [150, 3],
  KernelInfo_GetInputName: [232, 4],
  KernelInfoGetConstantInput_tensor: [249, 4],
  KernelContext_ParallelFor: [274, 5],
  GetTensorElementTypeAndShapeDataReference: [414, 4],
};

export const SPARSE_FUNCTIONS = { first: 178, count: 14 };
