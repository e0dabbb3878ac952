// Starts ONNX Runtime with a thread, while making so much garbage that the browser keeps collecting.
self.onmessage = async ({ data: url }) => {
  const ort = await import(url);
  await ort.prepare();
  setInterval(() => Array.from({ length: 4 }, () => new ArrayBuffer(5e7)), 2);
  postMessage(await ort.start(2));
};
