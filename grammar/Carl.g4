// CARL. Here and in the other grammars:
// - An expression is a flat row of operands and operators; precedence is applied when the syntax tree is built.
// - Chains are loops, since a recursive rule would turn a flat chain into deep nesting.
// - Every choice is made within four tokens. Where several alternatives still fit then, the first wins.
// - Words that `name` lists are keywords only where a rule asks for them.
grammar Carl;
options { superClass = ParserBase; }
import Common;

file : (routine | variable)* EOF ;
lone : expression EOF ;

routine : 'action' name block
        | 'function' name parameters? result? block ;
parameters : 'takes' (variable+ | 'nothing')? ;
result : 'returns' type? ;
variable : name ':' type ';'? ;
type : name ;

block : '{' statement* '}' ;
statement : ifStatement | whileStatement | returnStatement | variable | assignment | callStatement ;
ifStatement : 'if' branch ('elseif' branch)* ('else' block)? ;
branch : expression block ;
whileStatement : 'while' expression block ;
returnStatement : 'return' expression? ';' ;
assignment : name '=' expression ';' ;
callStatement : name argument* ';' ;

expression : operand (('||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%') operand)* ;
operand : ('!' | '-')* primary ;
argument : ('!' | '-')* primary ;
primary : INT | REAL | STRING | 'true' | 'false' | name | group | bracketCall | point ;
group : '(' expression ')' ;
bracketCall : '[' name argument* ']' ;
point : '<' coordinate ',' coordinate '>' ;
coordinate : operand (('+' | '-' | '*' | '/' | '%') operand)* ;

name : NAME | 'action' | 'function' | 'takes' | 'returns' | 'nothing' ;

COMMENT : '#' ~[\n]* -> skip ;
