// The comments of every language but CARL.
lexer grammar SlashComments;

COMMENT : ('//' ~[\n]* | '/*' .*? '*/') -> skip ;
