repo:
  namespace: papimem
