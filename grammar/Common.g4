// The lexer rules that all four languages share. A grammar's own words and signs take precedence over these.
//
// The lexers read ASCII. Beyond it, a letter is shown to them as '_' and a space as ' ', so names may use any script.
lexer grammar Common;

NAME : [a-zA-Z_] [a-zA-Z_0-9]* ;
INT : DIGITS | '0' [xX] [0-9a-fA-F]+ ;
REAL : DIGITS? '.' DIGITS EXPONENT? | DIGITS EXPONENT ;
// With a '$' it is a template, whose placeholders may hold strings: Grammar::scan finds its true end.
STRING : '$'? '"' (~["\\\n] | '\\' ~[\n])* '"' ;
SPACE : [ \t\n\f\u000B]+ -> skip ;

// No parser rule takes these. They keep a mistake in one piece, so that its message can name it.
BAD_NUMBER : (INT | REAL) NAME ;
STRAY : [-+*/:=!] '=' | [=!] '==' | '&&' | '||' | '<>' | '++' | '=>' | '//' | '/*' | . ;

fragment DIGITS : [0-9]+ ;
fragment EXPONENT : [eE] [-+]? DIGITS ;
