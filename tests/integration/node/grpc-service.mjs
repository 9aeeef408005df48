// A gRPC service whose messages are plain strings, so that it needs no .proto file.
const method = (name, requestStream, responseStream) => ({
  path: `/test.Words/${name}`,
  requestStream,
  responseStream,
  requestSerialize: Buffer.from,
  requestDeserialize: String,
  responseSerialize: Buffer.from,
  responseDeserialize: String,
});

export const service = {
  shout: method('Shout', false, false),
  fail: method('Fail', false, false),
  spell: method('Spell', false, true),
  join: method('Join', true, false),
  chat: method('Chat', true, true),
};
