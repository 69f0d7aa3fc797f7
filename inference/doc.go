// Package inference asks a self-hosted model a question and checks the answer.
//
// [Connect] checks one or more servers, Ollama or OpenAI-compatible, and refuses
// a model that would run anywhere else. [Client.Ask] sends a prompt and a JSON
// schema, and returns either a whole answer that fits the schema or an error: a
// prompt is never cut silently, and a cut answer is never passed on.
// [Client.Count] counts tokens as the model does, and an [Estimator] does so
// roughly with no server.
//
// Later versions may add fields to any struct, so name the fields in a literal.
package inference
