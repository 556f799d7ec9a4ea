export const holderCases = {};
