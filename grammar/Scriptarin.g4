// Scriptarin, whose lexer is shown every letter in lower case. Carl.g4 explains the conventions.
grammar Scriptarin;
options { superClass = ParserBase; }
import SlashComments, Common;

// A class runs to the next one, so its members follow its head as declarations of the file.
file : (classHead | variables | constants | types | nativeVariables | nativeRoutine | message | routine | state)* EOF ;
lone : expression EOF ;

classHead : 'class' name ('expands' name)? ';' (('abstract' | 'spawned' | 'native') ';')* ;

variables : 'var' (variable ';')+ ;
nativeVariables : 'native' 'var' variable ';' ;
variable : name (',' name)* (':' type (':=' expression)? | ':=' expression) ;
constants : 'const' (constant ';')+ ;
constant : name (':' type)? '=' expression ;
types : 'type' (typeDeclaration ';')+ ;
typeDeclaration : name '=' ('(' name (',' name)* ')' | 'record' (field (';' field)* ';'?)? 'end' | routineType | type) ;
routineType : 'procedure' parameters? | 'function' parameters? ':' type ;
field : name (',' name)* ':' type ;
type : ('array' 'of')* (dictionaryType | name) ;
dictionaryType : 'dictionary' 'of' type 'to' type ;

nativeRoutine : ('native' 'latent'? | 'latent' 'native') signature ;
message : 'message' name parameters? ';' ;
routine : ('latent'? signature | operatorHead | handlerHead) body ;
handler : handlerHead body ;
signature : 'procedure' name parameters? ';'
          | 'function' name parameters? ':' type ';' ;
operatorHead : 'operator' (binaryOperator | 'not') parameters ':' type ';' ;
handlerHead : ('event' | 'gateway') name parameters? ';' ;
parameters : '(' (parameter ((';' | ',') parameter)*)? ')' ;
parameter : ('var' | 'const')? name (',' name)* ':' type ;
body : (variables | constants)* block ';' ;

state : 'state' name ';' ('initial' ';')? 'begin' (handler | local ';')* (section handler*)* 'end' ';' ;
section : ('init' | 'loop' | 'exit') ':' statements ;

block : 'begin' statements 'end' ;
statements : statement? (';' statement?)* ;
statement : ifStatement | plainStatement ;
// wait(...), break, continue, goback, accept and reject are written like calls, so they are read as such.
plainStatement : block | local | whileStatement | repeatStatement | forStatement | caseStatement | returnStatement
               | gotoStatement | waitUntil | sendStatement | destroyStatement | assignment ;
local : 'var' variable | 'const' constant ;
ifStatement : branch ('else' branch)* ('else' plainStatement?)? ;
branch : 'if' expression 'then' statement? ;
whileStatement : 'while' expression 'do' statement? ;
repeatStatement : 'repeat' statements 'until' expression ;
forStatement : 'for' 'var'? name (':=' expression ('to' | 'downto') expression | 'in' expression) 'do' statement? ;
caseStatement : 'case' expression 'of' (caseArm (';' caseArm)* ';'?)? ('else' statements)? 'end' ;
caseArm : element (',' element)* ':' statement? ;
returnStatement : 'return' expression? ;
gotoStatement : 'goto' (name | 'none') ;
waitUntil : 'wait' 'until' expression ;
sendStatement : 'send' receiver ;
receiver : (name | array) suffix* ;
destroyStatement : 'destroy' designator ;
assignment : designator ((':=' | '+=' | '-=') expression | '++' | '--')? ;
designator : (spawn | inherited | name) suffix* ;

expression : operand (binaryOperator operand)* ;
binaryOperator : 'or' | 'and' | '=' | '<>' | '<' | '<=' | '>' | '>=' | 'in' | 'is' | '+' | '-' | '*' | '/' | 'div' | 'mod' ;
operand : ('not' | '-')* (INT | REAL | STRING index? | 'true' | 'false' | 'none' | (spawn | inherited | name | group | array | dictionary) suffix*) ;
suffix : member | index | arguments ;
spawn : 'spawn' name ;
inherited : 'inherited' name ;
group : '(' expression ')' ;
array : '[' (element (',' element)*)? ']' ;
element : expression ('..' expression)? ;
dictionary : '{' (expression ':' expression (',' expression ':' expression)*)? '}' ;
arguments : '(' (expression (',' expression)*)? ')' ;
// A message may be called Begin or Return, since its handler's name starts with On.
member : '.' (name | 'begin' | 'end' | 'repeat' | 'return' | 'goto' | 'do' | 'case' | 'in' | 'none') ;
index : '[' expression (',' expression)* ']' ;

name : NAME | 'class' | 'expands' | 'abstract' | 'spawned' | 'native' | 'latent' | 'type' | 'record' | 'array' | 'message'
     | 'operator' | 'event' | 'gateway' | 'state' | 'initial' | 'init' | 'loop' | 'exit' | 'to' | 'downto' | 'wait' | 'send'
     | 'destroy' | 'spawn' | 'is' | 'dictionary' ;
