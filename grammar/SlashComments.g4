// The comments and tags of every language but CARL.
lexer grammar SlashComments;

COMMENT : ('//' ~[\n]* | '/*' .*? '*/') -> skip ;
// A tag belongs to the line that it follows, wherever that stands, so no parser rule takes it.
TAG : '#' [a-zA-Z_0-9] ~[ \t\n\f\u000B#"(){}[\];,]* -> skip ;
