// A table takes only WebAssembly functions. So this module imports what ONNX Runtime calls in a custom
// operator, from ../operators/domain.js, and exports it again.

#define CALLBACK(result, name, parameters, arguments)                      \
  __attribute__((import_name(#name))) result imported_##name parameters; \
  __attribute__((export_name(#name))) result name parameters { return imported_##name arguments; }

CALLBACK(int, name, (int operator), (operator))
CALLBACK(int, provider, (int operator), (operator))
CALLBACK(int, zero, (int operator, int index), (operator, index)) // for each field whose default is 0
CALLBACK(int, inputType, (int operator, int index), (operator, index))
CALLBACK(int, inputCount, (int operator), (operator))
CALLBACK(int, outputType, (int operator, int index), (operator, index))
CALLBACK(int, outputCount, (int operator), (operator))
CALLBACK(int, isOptional, (int operator, int index), (operator, index))
CALLBACK(int, create, (int operator, int api, int info, int out), (operator, api, info, out))
CALLBACK(int, compute, (int node, int call), (node, call))
CALLBACK(void, destroy, (int node), (node))
