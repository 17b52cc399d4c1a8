// The adventure language. Carl.g4 explains the conventions.
grammar Adventure;
options { superClass = ParserBase; }
import SlashComments, Common;

file : (verbs | variable | item | room | startRoom | script | goal | statement | ';')* EOF ;
lone : expression EOF ;

verbs : 'verbs' name (',' name)* ;
variable : 'var' name '=' expression ;
item : 'item' name STRING? ;
startRoom : 'start' name ;
goal : 'ending' name 'final'? 'when' expression
     | 'never' name 'when' expression ;

room : 'room' name STRING? '{' (polygon | thing | ';')* '}' ;
polygon : ('walkable' | 'hole') position+ ;
thing : ('player' | 'character' | 'object') name property* ;
property : STRING | 'at' position | 'walkspot' position | 'speed' number | 'hidden' ;
position : '(' number ',' number ')' ;
number : '-'? (INT | REAL) ;

script : 'script' name ('on' trigger (',' trigger)*)? block ;
trigger : ('event' STRING | 'timer' number 'repeat'? | 'start' | ('enter' | 'leave') name | sentence) guard? ;
sentence : name noun ('alone' | noun 'alone'?)? ;
noun : name | '*' ;
guard : 'if' '(' expression ')' ;

block : '{' (statement | ';')* '}' ;
statement : ifStatement | plainStatement ;
plainStatement : block | jump | controller | callStatement ;
ifStatement : branch (';'? 'else' 'do'? branch)* (';'? 'else' 'do'? plainStatement)? ;
branch : 'if' '(' expression ')' 'do'? statement ;
jump : 'break' | 'return' ;
// Seq, All, Choose and the rest are names, since they are taken in any letter case.
controller : name (choices | block) ;
choices : '{' (option ';'*)+ '}' ;
option : 'option' expression ('once' guard? | guard 'once'?)? ('do' statement | block) ;
callStatement : name arguments ;

expression : operand (('or' | 'and' | '=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/') operand)* ;
operand : ('not' | '-')* (INT | REAL | STRING | 'true' | 'false' | array | (name arguments? | SPAWNED | group) (member arguments? | index)*) ;
group : '(' expression (',' expression)? ')' ;
array : '[' (expression (',' expression)*)? ']' ;
arguments : '(' (expression (',' expression)*)? ')' ;
member : '.' (name | 'if' | 'else' | 'do') ;
index : '[' expression ']' ;

name : NAME | 'verbs' | 'var' | 'item' | 'start' | 'ending' | 'final' | 'never' | 'when' | 'room' | 'walkable' | 'hole'
     | 'player' | 'character' | 'object' | 'at' | 'walkspot' | 'speed' | 'hidden' | 'script' | 'on' | 'event' | 'timer'
     | 'repeat' | 'enter' | 'leave' | 'alone' | 'break' | 'return' | 'option' | 'once' ;

// A spawned entity, such as Ant#2, in a play file or the debugger.
SPAWNED : NAME '#' INT ;
