import serve

assert serve.name()
