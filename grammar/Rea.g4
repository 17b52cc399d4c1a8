// REA's records, action clauses and rules. Carl.g4 explains the conventions.
grammar Rea;
options { superClass = ParserBase; }
import SlashComments, Common;

file : ((record | action | setRule | spawnRule | removeRule | fireRule | world) ';'?)* EOF ;
lone : expression EOF ;

record : name '=' '{' (field (';' field)* ';'?)? '}' ;
field : name ':' type ;
type : ('Var' | 'Rule' | 'List' | 'Ref')* name ;

action : name '=' targets (';'? (restriction | radius | transfer | insert | threshold | output))* ;
targets : 'TARGET' name (','? name)* ;
restriction : 'RESTRICTION' condition ;
radius : 'RADIUS' value ;
transfer : 'TRANSFER' 'CONSTANT'? change ;
insert : 'INSERT' name '->' name ;
threshold : 'THRESHOLD' name '='? value ;
output : 'OUTPUT' change ;
change : name ('+' | '-' | ':=') value ('*' value)? ;
condition : test (('AND' | 'OR') test)* ;
test : 'NOT'* (conditionGroup | comparison) ;
conditionGroup : '(' condition ')' ;
comparison : name ('=' | '==' | 'Eq' | '<>' | '!=' | 'Not' 'Eq' | '<' | '<=' | '>' | '>=') value ;
value : '-'? (INT | REAL) | STRING | 'true' | 'false' | 'none' | name | point ;
point : '(' coordinate ',' coordinate ')' ;
coordinate : '-'? (INT | REAL) ;

setRule : 'RULE' name '.' name ':=' expression ;
spawnRule : 'SPAWN' instance 'FROM' name ('WHEN' expression)? ;
removeRule : 'REMOVE' name ('WHEN' expression)? ;
fireRule : 'FIRE' STRING arguments? 'FROM' name ('WHEN' expression)? ;
world : 'WORLD' '{' (entity ';'?)* '}' ;
entity : (name '=')? instance ;
instance : name '{' (fieldValue (';' fieldValue)* ';'?)? '}' ;
fieldValue : name '=' expression ;

expression : conditional | operand (binaryOperator operand)* (binaryOperator conditional)? ;
conditional : 'if' expression 'then' expression ('else' 'if' expression 'then' expression)* 'else' expression ;
binaryOperator : 'or' | 'and' | '=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | 'mod' ;
operand : ('not' | '-')* (INT | REAL | STRING | 'true' | 'false' | 'none' | (name arguments? | group | array) (member | index)*) ;
group : '(' expression (',' expression)? ')' ;
array : '[' (expression (each | ((',' | ';') expression)*))? ']' ;
each : 'for' name 'in' expression ('if' expression)? ;
index : '[' expression ']' ;
arguments : '(' (expression (',' expression)*)? ')' ;
member : '.' name ;

name : NAME | 'Var' | 'Rule' | 'List' | 'Ref' | 'Eq' | 'Not' | 'for' | 'in' | 'mod' ;
